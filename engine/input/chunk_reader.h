// Checks a chunk's text, cuts it into records, and hands them to the mapper.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "input/record_format.h"
#include "mrlocal/detail/program.h"
#include "runtime/control.h"

namespace mrlocal::detail {

// Some of a file's decoded text, from one cut to another.
struct Chunk {
  std::string_view text;
  std::uint64_t offset = 0;
  bool starts_file = false;
  bool ends_file = false;
  const char* counted_to = nullptr;  // As in Task.
  std::uint64_t lines_counted = 0;
};

// Thread-safe.
class ChunkReader {
 public:
  ChunkReader(const Program& program, Control& control);

  // With the further cuts that the job allows.
  const RecordFormat& format() const { return format_; }
  // `task` already names the file.
  void map(Chunk chunk, Mapper& mapper, Task& task);

 private:
  void map_text(std::span<const std::string_view> texts, Mapper& mapper, Task& task) const;
  void map_records(std::string_view text, Mapper& mapper, Task& task) const;
  void check_text(std::string_view text, bool is_ascii, bool has_nul, Task& task);

  Control& control_;
  const Options& options_;
  RecordFormat format_;
  bool whole_blocks_;
  std::atomic<bool> warned_ = false;
};

}  // namespace mrlocal::detail
