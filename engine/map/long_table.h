// The combiner's table for longer keys. A new key goes straight to the pile, where its value is
// then folded in place; the table is only an index, and emptying it copies nothing.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "map/batch_list.h"
#include "map/record_writer.h"
#include "map/repetition.h"
#include "map/slots.h"

namespace mrlocal::detail {

class LongTable {
 public:
  LongTable(std::size_t value_size, std::uint64_t seed, std::size_t most_bytes,
            RecordWriter& writer, Memory& memory);

  static std::uint64_t hash(std::string_view key, std::uint64_t seed);

  // As ShortTable::combine.
  void combine(const StagedList& keys, Repetition& repetition, Folds& folds);
  // Forgets the records, so that the pile may be taken.
  void flush() { slots_.release(); }

 private:
  std::size_t value_size_;
  std::uint64_t seed_;
  Slots slots_;
  RecordWriter& writer_;
};

}  // namespace mrlocal::detail
