// What the SIMD scanners share: each turns 64 bytes at a time into bit masks, and works on those.
// Include this after hwy/highway.h. It is read once for each instruction set.

#if defined(MRLOCAL_SCAN_STEPS) == defined(HWY_TARGET_TOGGLE)
#ifdef MRLOCAL_SCAN_STEPS
#undef MRLOCAL_SCAN_STEPS
#else
#define MRLOCAL_SCAN_STEPS
#endif

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>

#include "mrlocal/text.h"

HWY_BEFORE_NAMESPACE();
namespace mrlocal::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Byte = std::uint8_t;
using Mask = std::uint64_t;

inline constexpr std::size_t step = 64;
inline constexpr hn::CappedTag<Byte, step> bytes;
using Bytes = hn::Vec<decltype(bytes)>;

HWY_INLINE auto is(Bytes v, Byte byte) { return hn::Eq(v, hn::Set(bytes, byte)); }
struct Is {
  HWY_INLINE auto operator()(Bytes v) const { return is(v, byte); }
  Byte byte;
};

struct IsBlank {
  HWY_INLINE auto operator()(Bytes v) const {
    auto found = is(v, blanks[0]);
#pragma GCC unroll 8
    for (const char blank : blanks.substr(1))
      found = hn::Or(found, is(v, static_cast<Byte>(blank)));
    return found;
  }
};

template <class Class>
HWY_INLINE Mask mask_of(Class matches, const Byte* text) {
  Mask mask = 0;
  for (std::size_t i = 0; i < step; i += hn::Lanes(bytes)) {
    Mask part = 0;
    hn::StoreMaskBits(bytes, matches(hn::LoadU(bytes, text + i)), reinterpret_cast<Byte*>(&part));
    mask |= part << i;
  }
  return mask;
}

// Calls `scanner.scan(bytes, base, valid)` on each step of padded text. The last may be only partly
// valid.
template <class Scanner>
HWY_INLINE void scan(std::string_view text, Scanner& scanner) {
  const auto* const start = reinterpret_cast<const Byte*>(text.data());
  std::size_t base = 0;
  for (; base + step <= text.size(); base += step) scanner.scan(start + base, base, ~Mask{0});
  if (base < text.size()) scanner.scan(start + base, base, (Mask{1} << (text.size() - base)) - 1);
}

// Appends the positions of set bits. Stores more than it keeps, and so hardly branches.
template <class Position>
struct PositionWriter {
  HWY_INLINE void append(Mask mask, std::size_t base) {
    Position* next = std::exchange(out, out + hwy::PopCount(mask));
#if HWY_TARGET == HWY_AVX3_DL  // Emulating its one instruction is far slower than the loop below.
    constexpr hn::ScalableTag<Position> positions;
    constexpr hn::Rebind<Byte, decltype(positions)> narrow;
    // Highway's Iota would be built on the stack every time.
    static constexpr auto iota = [] {
      std::array<Byte, step> all{};
      std::iota(all.begin(), all.end(), 0);
      return all;
    }();
    const Bytes offsets =
        hn::CompressBits(hn::LoadU(bytes, iota.data()), reinterpret_cast<Byte*>(&mask));
    const auto widen = [&](auto some) HWY_ATTR {
      hn::StoreU(
          hn::Add(hn::PromoteTo(positions, some), hn::Set(positions, static_cast<Position>(base))),
          positions, next);
      next += hn::Lanes(positions);
    };
    if constexpr (sizeof(Position) == 2) {
      widen(hn::LowerHalf(offsets));
    } else {
      widen(hn::LowerHalf(hn::LowerHalf(offsets)));
    }
    if (next < out) {
      HWY_ALIGN Byte all[step];
      hn::Store(offsets, bytes, all);
      for (std::size_t i = hn::Lanes(narrow); next < out; i += hn::Lanes(narrow))
        widen(hn::Load(narrow, all + i));
    }
#else
    do {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i, mask &= mask - 1) {
        *next++ =
            static_cast<Position>(base + hwy::Num0BitsBelowLS1Bit_Nonzero64(mask | Mask{1} << 63));
      }
    } while (mask != 0);
#endif
  }

  Position* out;
};

}  // namespace mrlocal::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
