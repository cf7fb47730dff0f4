// Adds the shuffle's affixes to records (see RecordLayout), and appends them to a buffer. For one
// thread at a time.

#pragma once

#include <cstddef>

#include "mrlocal/detail/program.h"
#include "record/bottom_k_sample.h"
#include "record/record_buffer.h"
#include "record/record_layout.h"
#include "runtime/job_context.h"

namespace mrlocal::detail {

class RecordWriter {
 public:
  // What all of a job's writers share.
  struct Setup {
    const Program& program;
    const RecordLayout& layout;
    BottomKSample* sample;  // Null unless several parts are in a total order.
    JobContext& context;
  };

  // If there is a `task`, an error names its file.
  RecordWriter(const Setup& setup, RecordBuffer& buffer, const TaskInfo* task = nullptr);

  // For the records that follow.
  void set_chunk_index(ChunkIndex index) { chunk_index_ = StoredChunkIndex(index); }

  // Takes a padded record, and returns where its copy starts. The value of a job that has
  // states may be `unfolded`; see Affixes.
  [[gnu::always_inline]] char* append(const Record& record, bool unfolded = false) {
    const std::size_t key_size = key_prefix_ + record.key.size();
    const std::size_t value_size = unfolded + record.value.size() + chunk_index_.size;
    if (key_size + value_size > large_record_) [[unlikely]] {
      note_large(key_size + value_size);
    }
    char* const start = buffer_.room(Record::max_header + key_size + value_size);
    char* out = Record::write_header(start, key_size, value_size);
    if (parts_ > 1) assign_part(record.key, out);
    out = copy_padded(out + key_prefix_, record.key);
    if (unfolded) *out++ = Affixes::unfolded_mark;
    out = copy_padded(out, record.value);
    store(out, chunk_index_.bytes);
    buffer_.commit(out + chunk_index_.size);
    return start;
  }

  // Does that for all of a batch.
  void append_all(const Batch& batch, bool unfolded);

  // The record at `start`, as it was given to `append`. REQUIRES: the job combines.
  Record as_emitted(const char* start) const {
    Record record = Record::at(start);
    record.key.remove_prefix(key_prefix_);
    return record;
  }

 private:
  void assign_part(std::string_view key, char* prefix);
  void note_large(std::size_t size) const;

  const Setup& setup_;
  RecordBuffer& buffer_;
  const TaskInfo* task_;
  int parts_;
  std::size_t key_prefix_;
  std::size_t large_record_;
  StoredChunkIndex chunk_index_;
};

}  // namespace mrlocal::detail
