// One worker's way to store few records where a job has many small values for each key, and no
// combiner that would fold them. A record then holds a pack of its key's values (see Pack), and the
// shuffle handles the key once for them all.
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
  // With `unfolded`, the job has states. REQUIRES: Pack::suits the values.
  ValuePacker(std::uint64_t hash_seed, bool unfolded, RecordWriter& writer, Memory& memory);

  // Returns false if it left the batch alone, because keys repeat too seldom.
  bool pack(Batch& batch);
  // Later values go to new records. Call before the buffer is taken, or its chunk changes.
  void close_packs() { ++generation_; }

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
