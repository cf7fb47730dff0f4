// The combiner's table for keys of any length. A new key goes straight to a buffer, where its value
// is then folded in place; the table is only an index, and emptying it copies nothing.

#pragma once

#include <cstddef>
#include <string_view>

#include "map/key_columns.h"
#include "map/outbox.h"
#include "map/record_writer.h"
#include "map/slots.h"
#include "map/table_values.h"

namespace mrlocal::detail {

// For one thread at a time.
class LongTable {
 public:
  LongTable(TableValues values, Slots::Limits limits, RecordWriter& writer, Memory& memory);

  // As Slots::reserve.
  bool reserve(std::size_t more, bool may_grow_large);
  // As ShortTable::find, for the `chosen` keys. REQUIRES: `keys.hash` has their hashes, in that
  // order.
  std::size_t find(const Batch& batch, Indices chosen, KeyColumns& keys, Outbox* overflow);
  // Takes a batch of records off the front of a parcel of such overflow, with their hashes.
  static void unpack(std::string_view& parcel, Batch& batch, KeyColumns& keys);
  std::size_t bytes() const { return slots_.bytes(); }

  // Both forget the records, so that the buffer may be taken. The second also frees the table.
  void clear() { slots_.clear(); }
  void release() { slots_.release(); }

 private:
  TableValues values_;
  Slots slots_;
  RecordWriter& writer_;
};

}  // namespace mrlocal::detail
