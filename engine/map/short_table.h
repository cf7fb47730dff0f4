// The combiner's table for keys of up to 15 bytes. Key and value sit in the slot, so a probe is one
// cache miss and two comparisons, with no branch on the key's length.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "map/record_writer.h"
#include "map/slots.h"

namespace mrlocal::detail {

struct ShortKey {
  static constexpr std::size_t longest = 15;

  // The bytes, zero-filled, and last the length plus one: trailing NULs stay distinct, and no key
  // looks like an empty slot. A longer key gives a word of no use, but is safe to pass.
  static ShortKey of(std::string_view padded) {
    static constexpr auto masks = [] {
      std::array<std::array<std::uint64_t, 4>, longest + 1> all{};
      for (std::size_t size = 0; size <= longest; ++size) {
        for (std::size_t i = 0; i < size; ++i) all[size][i / 8] |= std::uint64_t{0xFF} << (i % 8 * 8);
        all[size][2] = (size + 1) << 56;
      }
      return all;
    }();
    const auto& mask = masks[padded.size() & longest];
    return {load<std::uint64_t>(padded.data()) & mask[0],
            (load<std::uint64_t>(padded.data() + 8) & mask[1]) | mask[2]};
  }

  std::size_t size() const { return (high >> 56) - 1; }
  bool is_empty_slot() const { return high == 0; }
  bool operator==(ShortKey other) const { return ((low ^ other.low) | (high ^ other.high)) == 0; }

  // Its top bits are the best.
  std::uint64_t hash(ShortKey seed) const {
    const auto product = static_cast<__uint128_t>(low ^ seed.low) * (high ^ seed.high);
    return (static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64)) *
           0x9E3779B97F4A7C15;
  }

  std::uint64_t low;
  std::uint64_t high;
};

class ShortTable {
 public:
  struct Probe {
    ShortKey key;
    std::uint64_t hash;
    const char* value;
  };

  ShortTable(std::size_t value_size, ShortKey seed, std::size_t most_bytes, RecordWriter& writer,
             Memory& memory);

  // Stores the keys that are new, and notes a fold for each of the others. Returns the end of the
  // folds, which must be done before the next call.
  Fold* combine(std::span<const Probe> probes, Fold* folds);
  // Moves the records to the pile, and frees the table.
  void flush();

 private:
  void write_records();

  std::size_t value_size_;
  ShortKey seed_;
  Slots slots_;
  RecordWriter& writer_;
};

}  // namespace mrlocal::detail
