// What the shuffle adds around a record, so that one sort on bytes gives Hadoop's order:
//
//   part number, key; value, chunk index
//
// The part number is there if several parts are chosen by key. The chunk index is there if the
// order of a key's values can be seen: a spilled run holds records from all over the input, and the
// merge goes by their chunks to put those of one key back into input order.
//
// If the job has states, a value in memory is the address of one. In a run it is the encoding.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrlocal/detail/program.h"

namespace mrlocal::detail {

using PartNumber = std::uint16_t;
// Chunks are numbered in the order in which workers begin them, which is not quite the input's.
using ChunkIndex = std::uint32_t;

// A chunk index as it is stored: in one to four bytes, big-endian, with their number at the end.
struct StoredChunkIndex {
  static constexpr ChunkIndex limit = 1U << 30;

  StoredChunkIndex() = default;
  explicit StoredChunkIndex(ChunkIndex index)
      : size(static_cast<std::uint32_t>(std::bit_width(index << 2 | 1) + 7) / 8),
        bytes(swap_bytes(index << 2 | (size - 1)) >> (32 - 8 * size)) {}

  static ChunkIndex ending(std::string_view value) {
    const std::size_t size = Affixes::chunk_index_size(value);
    return swap_bytes(load<std::uint32_t>(value.data() + value.size() - size)) >>
           (32 - 8 * size + 2);
  }

  std::uint32_t size = 0;
  std::uint32_t bytes = 0;
};

// Thread-safe, but for the two setters.
class RecordLayout {
 public:
  RecordLayout(const Program& program, const Options& options)
      : program_(program),
        affixes_{options.reducers > 1 && !options.total_order ? sizeof(PartNumber) : 0,
                 !program.shape().combines && program.shape().layout.size > 0,
                 program.shape().states != nullptr} {}

  Affixes affixes() const { return affixes_; }
  static void write_prefix(char* out, std::size_t part) {
    store(out, swap_bytes(static_cast<PartNumber>(part)));
  }
  // The leading bytes that a key, with its prefix, shares with its whole group.
  std::string_view group_of(std::string_view key) const {
    const std::size_t prefix = affixes_.key_prefix;
    return key.substr(0, prefix + program_.group_of(key.substr(prefix)).size());
  }

  // Says that no record holds the address of a state any more.
  void set_states_encoded() { affixes_.points_to_states = false; }
  // Says, by chunk index, how many chunks come before each in the input.
  void set_input_order(std::vector<std::uint32_t> order) { input_order_ = std::move(order); }
  // That number for a record's chunk. REQUIRES: `set_input_order` has been called.
  std::uint32_t input_order(Record record) const {
    return affixes_.has_chunk_index ? input_order_[StoredChunkIndex::ending(record.value)] : 0;
  }

 private:
  const Program& program_;
  Affixes affixes_;
  std::vector<std::uint32_t> input_order_;
};

}  // namespace mrlocal::detail
