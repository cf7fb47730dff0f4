// What the SIMD scanners share: each turns 64 bytes at a time into bit masks, and works on those.
// Include this after hwy/highway.h. It is read once for each instruction set.

#if defined(MRLOCAL_SCAN_STEPS) == defined(HWY_TARGET_TOGGLE)
#ifdef MRLOCAL_SCAN_STEPS
#undef MRLOCAL_SCAN_STEPS
#else
#define MRLOCAL_SCAN_STEPS
#endif

#include <algorithm>
#include <array>
#include <bit>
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
struct IsEither {
  HWY_INLINE auto operator()(Bytes v) const { return hn::Or(is(v, one), is(v, other)); }
  Byte one;
  Byte other;
};

struct IsBlank {
  HWY_INLINE auto operator()(Bytes v) const {
    // No two blanks have the same low four bits, so those say which blank a byte could be.
    HWY_ALIGN static constexpr auto by_low_bits = [] {
      std::array<Byte, 16> table{};
      for (const char blank : blanks) table[blank & 0xF] = static_cast<Byte>(blank);
      return table;
    }();
    static_assert(by_low_bits[0] != 0 && std::ranges::count(by_low_bits, 0) + blanks.size() == 16);
#if HWY_TARGET == HWY_SCALAR
    return is(v, by_low_bits[hn::GetLane(v) & 0xF]);
#else
    return hn::Eq(v, hn::TableLookupBytes(hn::LoadDup128(bytes, by_low_bits.data()),
                                          hn::And(v, hn::Set(bytes, 0xF))));
#endif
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

// 63 if there is none.
HWY_INLINE std::size_t lowest_bit(Mask mask) {
  return hwy::Num0BitsBelowLS1Bit_Nonzero64(mask | Mask{1} << 63);
}

// The places that follow those of `mask`. `carry` comes from the step before, and goes to the next.
HWY_INLINE Mask after(Mask mask, Mask& carry) {
  return mask << 1 | std::exchange(carry, mask >> 63);
}

// Each bit says whether an odd number of those up to it are set.
HWY_INLINE Mask prefix_parity(Mask mask) {
#pragma GCC unroll 6
  for (std::size_t shift = 1; shift < step; shift *= 2) mask ^= mask << shift;
  return mask;
}

// The bytes that follow a backslash which is not itself escaped.
HWY_INLINE Mask find_escaped(Mask backslashes, Mask& carry) {
  constexpr Mask even = 0x5555555555555555;
  backslashes &= ~carry;
  // Every other one of a run escapes, from its first on. Adding a run's first bit clears the run.
  const Mask firsts = backslashes & ~(backslashes << 1);
  const Mask in_runs_from_even = backslashes & ~(backslashes + (firsts & even));
  return after(backslashes & ~(in_runs_from_even ^ even), carry);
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

// Appends the positions of set bits. Stores more than it keeps, and so hardly branches. Without
// AVX-512, a mask's bits are taken one at a time if they are `few`, and else looked up by the byte.
template <class Position, std::size_t few = 6>
struct PositionWriter {
  HWY_INLINE void append(Mask mask, std::size_t base) {
    Position* next = std::exchange(out, out + hwy::PopCount(mask));
#if HWY_TARGET == HWY_AVX3_DL  // Emulating its one instruction is far slower than the ways below.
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
    if (hwy::PopCount(mask) > few) return append_by_table(mask, base, next);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < few; ++i, mask &= mask - 1)
      next[i] = static_cast<Position>(base + lowest_bit(mask));
#endif
  }

  static HWY_INLINE void append_by_table(Mask mask, std::size_t base, Position* next) {
    constexpr hn::CappedTag<Position, 8> positions;
    HWY_ALIGN static constexpr auto set_bits = [] {
      std::array<std::array<Position, 8>, 256> table{};
      for (unsigned byte = 0; byte < table.size(); ++byte) {
        for (unsigned bits = byte, i = 0; bits != 0; bits &= bits - 1)
          table[byte][i++] = static_cast<Position>(std::countr_zero(bits));
      }
      return table;
    }();
    auto first = hn::Set(positions, static_cast<Position>(base));
#pragma GCC unroll 8
    for (std::size_t shift = 0; shift < step; shift += 8) {
      const Mask byte = mask >> shift & 0xFF;
      for (std::size_t i = 0; i < 8; i += hn::Lanes(positions))
        hn::StoreU(hn::Add(first, hn::Load(positions, &set_bits[byte][i])), positions, next + i);
      next += hwy::PopCount(byte);
      first = hn::Add(first, hn::Set(positions, 8));
    }
  }

  Position* out;
};

}  // namespace mrlocal::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
