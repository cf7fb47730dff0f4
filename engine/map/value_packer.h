// Stores many small values of one key as one record, a Pack, so that the shuffle handles the key
// once for them all. It takes the values that are not folded: those of a job with no combiner, and
// those that a job with states leaves until after the sort.
//
// A table knows each key's open pack, which lies in the worker's buffer, and values are written
// straight into that. Long keys are stored as they come. For one thread at a time.

#pragma once

#include <cstddef>
#include <cstdint>

#include "map/key_columns.h"
#include "map/record_writer.h"
#include "map/short_table.h"

namespace mrlocal::detail {

class ValuePacker {
 public:
  // Set `unfolded` if the job has states; each record then has Affixes::unfolded_mark. REQUIRES:
  // Pack::suits the values.
  ValuePacker(std::uint64_t hash_seed, bool unfolded, RecordWriter& writer, Memory& memory);

  // Returns false if it left the batch alone, because keys repeat too seldom.
  bool pack(Batch& batch);
  // After either, values go to new records. Call the first when the buffer's chunk changes, and the
  // second, which frees the table, before the buffer is taken.
  void close_packs() { ++generation_; }
  void release() { table_.discard(); }

 private:
  // What the table holds beside each key. It starts as zeros.
  struct OpenPack {
    char* next;
    std::uint32_t generation;  // If that has passed, the pack is closed.
    std::uint8_t room;         // In values.
    std::uint16_t given;       // The room of all the key's packs in that generation.
  };

  // For values of this `size`.
  void open(OpenPack& pack, std::string_view key, std::size_t size);
  char* append(const Record& record);

  KeyColumns keys_;
  bool unfolded_;
  RecordWriter& writer_;
  ShortTable table_;
  std::uint32_t generation_ = 1;
  std::size_t values_ = 0;  // These two start each period at 0.
  std::size_t records_ = 0;
  std::size_t pause_ = 0;  // How many more values are to be left alone.
  std::size_t next_pause_;
};

}  // namespace mrlocal::detail
