// The combiner's table for keys of up to 15 bytes. Key and value sit in the slot, so a probe is one
// cache miss and two comparisons, with no branch on the key's length.

#pragma once

#include <cstddef>

#include "map/batch_list.h"
#include "map/record_writer.h"
#include "map/repetition.h"
#include "map/short_keys.h"
#include "map/slots.h"

namespace mrlocal::detail {

class ShortTable {
 public:
  ShortTable(std::size_t value_size, ShortKey seed, std::size_t most_bytes, RecordWriter& writer,
             Memory& memory);

  // Stores the short keys that are new, notes a fold for each of the others, and lists the long
  // keys. The folds must be done before the next call.
  void combine(Batch batch, const ShortKeys& keys, const Repetition& repetition, Folds& folds,
               StagedList& long_keys);
  // Moves the records to the pile, and frees the table.
  void flush();

 private:
  void make_room(std::size_t keys, const Repetition& repetition);
  void write_records();

  std::size_t value_size_;
  ShortKey seed_;
  Slots slots_;
  RecordWriter& writer_;
};

}  // namespace mrlocal::detail
