// Highway includes this file once per instruction set.

#include "text/scan.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "mrlocal/text.h"
#include "runtime/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/scan.cc"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

#include "text/scan_steps.h"

HWY_BEFORE_NAMESPACE();
namespace mrlocal::detail::HWY_NAMESPACE {
namespace {

struct BeyondAscii {
  HWY_INLINE auto operator()(Bytes v) const { return hn::TestBit(v, hn::Set(bytes, 0x80)); }
};
struct WordEdgeScanner {
  HWY_INLINE void scan(const Byte* text, std::size_t base, Mask valid) {
    prefetch_text(text);
    const Mask inside = ~mask_of(IsBlank{}, text);
    found.append((inside ^ (inside << 1 | in_word)) & valid, base);
    in_word = inside >> 63;
  }
  PositionWriter<std::uint16_t> found;
  Mask in_word;
};

// Mostly it finds line ends, which are one or two bytes and far apart.
struct ByteScanner {
  HWY_INLINE void scan(const Byte* text, std::size_t base, Mask valid) {
    prefetch_text(text);
    Mask matches = mask_of(first_and_last, text);
    for (const char byte : others) matches |= mask_of(Is{static_cast<Byte>(byte)}, text);
    found.append(matches & valid, base);
  }
  PositionWriter<std::uint16_t, 3> found;
  IsEither first_and_last;
  std::string_view others;
};

struct Surveyor {
  HWY_INLINE void scan(const Byte* text, std::size_t /*base*/, Mask valid) {
    prefetch_text(text, 4096);  // The CPU's own prefetcher stops at each page's end.
    const Mask cr = mask_of(Is{'\r'}, text);
    const Mask lone_lf = mask_of(Is{'\n'}, text) & ~(cr << 1 | after_cr);
    line_ends += hwy::PopCount((cr | lone_lf) & valid);
    after_cr = cr >> 63;
    for (std::size_t i = 0; i < step; i += hn::Lanes(bytes)) {
      lowest = hn::Min(lowest, hn::LoadU(bytes, text + i));
      all_bits = hn::Or(all_bits, hn::LoadU(bytes, text + i));
    }
  }
  Bytes lowest;
  Bytes all_bits;
  std::uint64_t line_ends = 0;
  Mask after_cr = 0;
};

}  // namespace

std::size_t scan_word_edges(std::string_view text, bool in_word, std::uint16_t* out) {
  WordEdgeScanner scanner{{out}, in_word};
  scan(text, scanner);
  return static_cast<std::size_t>(scanner.found.out - out);
}

std::size_t scan_ascii(std::string_view text) {
  const auto* const start = reinterpret_cast<const Byte*>(text.data());
  std::size_t size = 0;
  while (size + step <= text.size() && mask_of(BeyondAscii{}, start + size) == 0) size += step;
  while (size < text.size() && start[size] < 0x80) ++size;
  return size;
}

std::size_t scan_bytes(std::string_view text, std::string_view wanted, std::uint16_t* out) {
  if (wanted.empty()) return 0;
  ByteScanner scanner{{out},
                      {static_cast<Byte>(wanted.front()), static_cast<Byte>(wanted.back())},
                      wanted.size() > 2 ? wanted.substr(1, wanted.size() - 2) : ""};
  scan(text, scanner);
  return static_cast<std::size_t>(scanner.found.out - out);
}

Survey scan_survey(std::string_view text) {
  Surveyor surveyor{hn::Set(bytes, 1), hn::Zero(bytes)};
  const std::size_t whole_steps = text.size() - text.size() % step;
  char rest[step];
  std::memset(rest, ' ', step);
  scan(text.substr(0, whole_steps), surveyor);
  scan({rest, text.copy(rest, step, whole_steps)}, surveyor);
  return {surveyor.line_ends, !hn::AllFalse(bytes, is(surveyor.lowest, 0)),
          hn::AllFalse(bytes, BeyondAscii{}(surveyor.all_bits))};
}

}  // namespace mrlocal::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mrlocal::detail {
namespace {

constexpr std::uint16_t no_position = 0xFFFF;

[[gnu::noinline]] std::size_t scan_copy(auto* kernel, std::string_view window, auto... more) {
  std::array<char, scan_window + padding> copy;
  copy_exact(copy.data(), window);
  std::memset(copy.data() + window.size(), 0, padding);
  return kernel({copy.data(), window.size()}, more...);
}

std::size_t scan_padded(auto* kernel, std::string_view window, auto... more) {
  const ScanScope* const scope = ScanScope::current;
  return scope != nullptr && scope->pads(window) ? kernel(window, more...)
                                                 : scan_copy(kernel, window, more...);
}

}  // namespace

ScanScope::ScanScope(std::string_view text)
    : outer_(std::exchange(current, this)), text_(text), window_(text.data()) {
  edges_[0] = no_position;
  next_ = edges_.data();
}

bool ScanScope::move_to(std::string_view line) {
  const std::size_t start = offset_of(line);
  if (next_ == nullptr || line.size() > scan_window / 4 || !pads(line) || !ends_line(line) ||
      line.data() < window_ + done_)
    return false;
  if (start + line.size() < scanned_) {
    while (next_[0] != no_position && next_[1] <= start) next_ += 2;
    done_ = start;
    return is_next(line);
  }
  const std::string_view window(line.data(), scan_window);
  if (!pads(window)) return false;
  const std::size_t count = find_word_edges(window, false, edges_);
  edges_[count] = edges_[count + 1] = no_position;
  window_ = window.data();
  scanned_ = window.size();
  done_ = 0;
  next_ = edges_.data();
  return true;
}

std::size_t find_word_edges(std::string_view window, bool in_word, Positions& edges) {
  return scan_padded(MRLOCAL_KERNEL(scan_word_edges), window, in_word, edges.data());
}

std::size_t find_bytes(std::string_view window, std::string_view wanted, Positions& found) {
  return scan_padded(MRLOCAL_KERNEL(scan_bytes), window, wanted, found.data());
}

Survey survey(std::string_view text) { return MRLOCAL_KERNEL(scan_survey)(text); }

std::size_t after_next_of(std::string_view text, std::size_t from, std::string_view wanted) {
  std::size_t after = text.size();
  // It is usually near, and a scan goes through all that it is given.
  for (std::size_t reach = 64; from < after; from += std::exchange(reach, 4 * reach)) {
    find_each_of(text.substr(from, reach), wanted, [&](std::size_t position) {
      after = from + position + (text.substr(from + position).starts_with("\r\n") ? 2 : 1);
      return false;
    });
  }
  return after;
}

bool keeps_lone_cr(std::string_view start) {
  start = start.substr(0, line_end_sample);
  // The LF of a CRLF may lie just past the sample.
  if (start.size() == line_end_sample && start.ends_with('\r')) start.remove_suffix(1);
  if (start.find('\r') == std::string_view::npos) return true;
  const auto line_feeds = static_cast<std::uint64_t>(std::ranges::count(start, '\n'));
  return survey(start).line_ends - line_feeds <= line_feeds;
}

}  // namespace mrlocal::detail

std::size_t mrlocal::ascii_prefix(std::string_view text) {
  using namespace detail;
  return MRLOCAL_KERNEL(scan_ascii)(text);
}
#endif
