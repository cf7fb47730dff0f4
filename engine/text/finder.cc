// Highway includes this file once per instruction set.

#include "mrlocal/finder.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "runtime/simd.h"
#include "text/scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/finder.cc"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mrlocal::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Byte = std::uint8_t;
using Needles = std::span<const Finder::Probed>;

constexpr hn::CappedTag<Byte, 64> bytes;
using Bytes = hn::Vec<decltype(bytes)>;

// Text without candidates is passed over this many vectors at a time.
constexpr std::size_t stride = 4;

// One range of a needle, spread over vectors.
struct Probe {
  HWY_INLINE Probe(const Needle& needle, std::size_t at)
      : case_bit(hn::Set(bytes, needle[at].case_bit())),
        low(hn::Set(bytes, needle[at].low)),
        width(hn::Set(bytes, static_cast<Byte>(needle[at].high - needle[at].low))),
        offset(at) {}

  // Has a zero in each lane where the range matches.
  HWY_INLINE Bytes misses(const Byte* text) const {
    return hn::SaturatedSub(hn::Sub(hn::Or(hn::LoadU(bytes, text + offset), case_bit), low), width);
  }

  Bytes case_bit, low, width;
  std::size_t offset;
};

struct Probes {
  HWY_INLINE explicit Probes(const Finder::Probed& probed)
      : first(probed.needle, probed.probes[0]),
        second(probed.needle, probed.probes[1]),
        third(probed.needle, probed.probes[2]),
        needle(probed.needle) {}

  // Has a zero in each lane that is a candidate for the needle.
  HWY_INLINE Bytes misses(const Byte* text) const {
    return hn::Or(hn::Or(first.misses(text), second.misses(text)), third.misses(text));
  }

  Probe first, second, third;
  const Needle& needle;
};

HWY_INLINE std::uint64_t zeros_in(Bytes lanes) {
  std::uint64_t mask = 0;
  hn::StoreMaskBits(bytes, hn::Eq(lanes, hn::Zero(bytes)), reinterpret_cast<Byte*>(&mask));
  return mask;
}

HWY_INLINE bool stride_has_candidate(const auto& needles, const Byte* text) {
  for (std::size_t i = 0; i < stride * hn::Lanes(bytes); i += cache_line) prefetch_text(text + i);
  auto least = hn::Set(bytes, 1);
  for (const auto& one : needles) {
    const Probes probes(one);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < stride; ++i) {
      least = hn::Min(least, probes.misses(text + i * hn::Lanes(bytes)));
    }
  }
  return zeros_in(least) != 0;
}

HWY_INLINE bool matches(const Needle& needle, const Byte* text) {
  for (const ByteRange range : needle) {
    if (!range.contains(*text++)) return false;
  }
  return true;
}

// The first of a vector's positions where a needle matches, or the number of lanes.
HWY_INLINE std::size_t first_match(const auto& needles, const Byte* text) {
  std::size_t first = hn::Lanes(bytes);
  for (const auto& one : needles) {
    const Probes probes(one);
    for (std::uint64_t mask = zeros_in(probes.misses(text)); mask != 0; mask &= mask - 1) {
      const std::size_t lane = hwy::Num0BitsBelowLS1Bit_Nonzero64(mask);
      if (lane >= first) break;
      if (matches(probes.needle, text + lane)) first = lane;
    }
  }
  return first;
}

HWY_INLINE std::size_t find_in(std::string_view text, const auto& needles, std::size_t longest) {
  const auto* const start = reinterpret_cast<const Byte*>(text.data());
  std::size_t at = 0;
  const std::size_t lanes = hn::Lanes(bytes);
  const auto has_room = [&](std::size_t vectors) {
    return at + vectors * lanes + longest <= text.size();
  };
  while (has_room(1)) {
    for (std::size_t i = 0; i < stride && has_room(1); ++i, at += lanes) {
      const std::size_t lane = first_match(needles, start + at);
      if (lane < lanes) return at + lane;
    }
    while (has_room(stride) && !stride_has_candidate(needles, start + at)) at += stride * lanes;
  }
  for (; at < text.size(); ++at) {
    for (const auto& one : needles) {
      if (at + one.needle.size() <= text.size() && matches(one.needle, start + at)) return at;
    }
  }
  return at;
}

}  // namespace

std::size_t find_needles(std::string_view text, Needles needles, std::size_t longest) {
  // A lone needle's probes stay in registers. Those of several are made as they are needed.
  if (needles.size() == 1) return find_in(text, std::array{Probes(needles[0])}, longest);
  return find_in(text, needles, longest);
}

}  // namespace mrlocal::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mrlocal {
namespace {

// Each class of bytes gets its share in the kind of text where it is common, so these add up to
// more than 1.
double byte_frequency(std::uint8_t byte) {
  const auto is_in = [&](std::string_view bytes) {
    return bytes.find(static_cast<char>(byte)) != std::string_view::npos;
  };
  if (byte == ' ') return 0.15;
  if (is_in("etaoinsr\t")) return 0.05;
  if ((byte >= 'a' && byte <= 'z') || is_in("0123456789_.,")) return 0.015;
  return byte >= 0xC0 ? 0.01 : 0.004;
}

double range_frequency(ByteRange range) {
  double sum = 0;
  for (int byte = range.low; byte <= range.high; ++byte) {
    sum += byte_frequency(static_cast<std::uint8_t>(byte));
  }
  return std::min(1.0, range.ignores_case ? 1.25 * sum : sum);
}

}  // namespace

double frequency(const Needle& needle) {
  double product = 1;
  for (const ByteRange range : needle) product *= range_frequency(range);
  return product;
}

Finder::Finder(const std::vector<Needle>& needles) {
  for (const Needle& needle : needles) {
    std::vector<std::size_t> offsets(needle.size());
    std::iota(offsets.begin(), offsets.end(), 0);
    std::ranges::sort(offsets, {}, [&](std::size_t i) { return range_frequency(needle[i]); });
    offsets.resize(3, 0);
    needles_.push_back({needle, {offsets[0], offsets[1], offsets[2]}});
    longest_ = std::max(longest_, needle.size());
  }
}

std::size_t Finder::find(std::string_view text) const {
  using namespace detail;
  return MRLOCAL_KERNEL(find_needles)(text, needles_, longest_);
}

}  // namespace mrlocal
#endif
