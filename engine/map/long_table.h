// The combiner's table for longer keys. A new key goes straight to the pile, where its value is
// then folded in place; the table is only an index, and emptying it copies nothing.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "map/record_writer.h"
#include "map/slots.h"

namespace mrlocal::detail {

class LongTable {
 public:
  struct Probe {
    const char* staged;
    std::uint64_t hash;
  };

  LongTable(std::size_t value_size, std::size_t most_bytes, RecordWriter& writer, Memory& memory);

  // As ShortTable::combine.
  Fold* combine(std::span<const Probe> probes, Fold* folds);
  // Forgets the records, so that the pile may be taken.
  void flush() { slots_.release(); }

 private:
  std::size_t value_size_;
  Slots slots_;
  RecordWriter& writer_;
};

}  // namespace mrlocal::detail
