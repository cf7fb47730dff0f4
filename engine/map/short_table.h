// The hash table for keys of up to 15 bytes. Key and value sit in the slot, so a probe is one
// cache miss and two comparisons, with no branch on the key's length.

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
class ShortTable {
 public:
  ShortTable(TableValues values, Slots::Limits limits, RecordWriter& writer, Memory& memory);

  // As Slots::reserve. It overwrites `keys`.
  bool reserve(std::size_t more, bool may_grow_large, KeyColumns& keys);
  // Fills in `keys`, and points each short key's total at its value in the table. If the key is
  // new, its total is null, and its record is stored, or goes to `overflow` if there is one.
  // But if values start as zeros, a new key's total points at those. Returns how many were stored.
  // REQUIRES: there is an `overflow`, or room has been reserved for the batch.
  std::size_t find(Batch& batch, KeyColumns& keys, Outbox* overflow);
  // Takes a batch of records off the front of a parcel of such overflow.
  void unpack(std::string_view& parcel, Batch& batch) const;
  std::size_t bytes() const { return slots_.bytes(); }

  // Both move the records to the writer's buffer. The second also frees the table.
  void clear();
  void release();
  // Frees the table, and stores nothing.
  void discard() { slots_.release(); }

 private:
  void write_records();

  TableValues values_;
  Slots slots_;
  RecordWriter& writer_;
};

}  // namespace mrlocal::detail
