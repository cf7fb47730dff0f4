// The combiner's table for keys of up to 15 bytes. Key and value sit in the slot, so a probe is one
// cache miss and two comparisons, with no branch on the key's length.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "map/batch_list.h"
#include "map/record_writer.h"
#include "map/repetition.h"
#include "map/slots.h"

namespace mrlocal::detail {

struct ShortKey {
  static constexpr std::size_t longest = 15;

  // The bytes, zero-filled, and last the length plus one: trailing NULs stay distinct, and no key
  // looks like an empty slot. All longer keys give one value, which no slot ever holds.
  static ShortKey of(std::string_view padded) {
    static constexpr auto masks = [] {
      std::array<std::array<std::uint64_t, 4>, longest + 2> all{};
      for (std::size_t size = 0; size < all.size(); ++size) {
        for (std::size_t i = 0; i < size % (longest + 1); ++i)
          all[size][i / 8] |= std::uint64_t{0xFF} << (i % 8 * 8);
        all[size][2] = (size + 1) << 56;
      }
      return all;
    }();
    const auto& mask = masks[std::min(padded.size(), longest + 1)];
    return {load<std::uint64_t>(padded.data()) & mask[0],
            (load<std::uint64_t>(padded.data() + 8) & mask[1]) | mask[2]};
  }

  std::size_t size() const { return (high >> 56) - 1; }
  bool is_short() const { return size() <= longest; }
  bool is_empty_slot() const { return high == 0; }
  bool operator==(ShortKey other) const { return ((low ^ other.low) | (high ^ other.high)) == 0; }

  // The seed's words are odd. The hash's top bits are its best.
  std::uint64_t hash(ShortKey seed) const {
    const std::uint64_t sum = low * seed.low + high * seed.high;
    return (sum ^ sum >> 32) * 0x9E3779B97F4A7C15;
  }

  std::uint64_t low;
  std::uint64_t high;
};

class ShortTable {
 public:
  ShortTable(std::size_t value_size, ShortKey seed, std::size_t most_bytes, RecordWriter& writer,
             Memory& memory);

  // Stores the short keys that are new, notes a fold for each of the others, and lists the long
  // keys. The folds must be done before the next call.
  void combine(Batch batch, Repetition& repetition, Folds& folds, StagedList& long_keys);
  // Moves the records to the pile, and frees the table.
  void flush();

 private:
  struct Probe {
    ShortKey key;
    char* home;
  };

  void make_room(std::size_t keys, const Repetition& repetition);
  void write_records();

  std::size_t value_size_;
  ShortKey seed_;
  Slots slots_;
  RecordWriter& writer_;
  std::array<Probe, Batch::max_size> probes_;
};

}  // namespace mrlocal::detail
