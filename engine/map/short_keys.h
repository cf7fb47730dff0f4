// Keys of up to 15 bytes as two machine words, packed and hashed a vector at a time.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "mrlocal/detail/stage.h"

namespace mrlocal::detail {

// The bytes, zero-filled, and last the length plus one: trailing NULs stay distinct, and no key
// looks like an empty slot. All longer keys give one value, which no slot ever holds.
struct ShortKey {
  static constexpr std::size_t longest = 15;
  static constexpr std::uint64_t mixer = 0x9E3779B97F4A7C15;

  std::size_t size() const { return (high >> 56) - 1; }
  bool is_short() const { return size() <= longest; }
  bool is_empty_slot() const { return high == 0; }
  bool operator==(ShortKey other) const { return ((low ^ other.low) | (high ^ other.high)) == 0; }

  // The seed's words are odd. The hash's top bits are its best. `pack` does the same in vectors.
  std::uint64_t hash(ShortKey seed) const {
    const std::uint64_t sum = low * seed.low + high * seed.high;
    return (sum ^ sum >> 32) * mixer;
  }

  std::uint64_t low;
  std::uint64_t high;
};

// A batch's keys, in columns.
struct alignas(64) ShortKeys {
  // Returns a bit for each run of 8 keys, set if one's hash has none of the `sample_bits`.
  std::uint64_t pack(Batch batch, ShortKey seed, std::uint64_t sample_bits);
  ShortKey operator[](std::size_t index) const { return {low[index], high[index]}; }

  std::array<std::uint64_t, Batch::max_size> low{};
  std::array<std::uint64_t, Batch::max_size> high{};
  std::array<std::uint64_t, Batch::max_size> hash{};
};

}  // namespace mrlocal::detail
