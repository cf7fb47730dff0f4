#include "input/chunk_reader.h"

#include <simdjson.h>
#include <unicode/utf8.h>

#include <array>

#include "absl/cleanup/cleanup.h"
#include "mrlocal/emitter.h"
#include "text/scan.h"

namespace mrlocal::detail {
namespace {

std::size_t first_invalid_utf8(std::string_view text) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    UChar32 character = 0;
    U8_NEXT(bytes, next, text.size(), character);
    if (character < 0) return start;
  }
  return 0;
}

}  // namespace

ChunkReader::ChunkReader(const Program& program, Control& control)
    : control_(control),
      options_(control.options()),
      format_(options_, program.shape().cut_at),
      whole_blocks_(program.shape().maps_blocks && format_.plain_lines()) {}

void ChunkReader::map(Chunk chunk, Mapper& mapper, Task& task) {
  const ScanScope scope(chunk.text);
  task.text = task.record = chunk.text.data();
  task.text_offset = chunk.offset;
  task.counted_to = chunk.counted_to;
  task.lines_counted = chunk.lines_counted;
  const absl::Cleanup forget_text = [&] { task.counted_to = nullptr; };
  task.totals.input_bytes += chunk.text.size();

  std::string_view rest = chunk.text;
  if (chunk.starts_file && options_.skip_header) {
    rest.remove_prefix(format_.next_cut(rest, 0, chunk.offset));
  }
  while (!rest.empty()) {
    const std::uint64_t offset = chunk.offset + (chunk.text.size() - rest.size());
    const std::string_view block = rest.substr(0, format_.next_cut(rest, block_size, offset));
    const bool checks = options_.invalid_text != InvalidText::ignore && format_.is_text();
    const Survey found = whole_blocks_ || checks ? survey(block) : Survey{};
    if (checks) check_text(block, found.is_ascii, found.has_nul, task);

    mapper.borrow(rest);
    rest.remove_prefix(block.size());
    if (whole_blocks_) {
      const bool last_line_is_open =
          chunk.ends_file && rest.empty() && !block.ends_with('\n') && !block.ends_with('\r');
      task.totals.map_input_records += found.line_ends + last_line_is_open;
      map_text({&block, 1}, mapper, task);
    } else {
      map_records(block, mapper, task);
    }
  }
  mapper.borrow({});
}

void ChunkReader::map_text(std::span<const std::string_view> texts, Mapper& mapper,
                           Task& task) const {
  try {
    mapper.map_text(texts);
  } catch (const Error&) {
    throw;
  } catch (...) {  // The exception goes on unchanged, so its place must be told apart from it.
    if (!control_.failed())
      control_.warn(
          to_text("map threw at ", whole_blocks_ ? "or after " : "", Context(task).place()));
    throw;
  }
}

void ChunkReader::map_records(std::string_view text, Mapper& mapper, Task& task) const {
  std::array<std::string_view, 256> records;
  std::size_t count = 0;
  const auto hand_on = [&] {
    map_text({records.data(), count}, mapper, task);
    task.totals.map_input_records += std::exchange(count, 0);
  };
  const std::size_t limit = options_.max_line_length;
  format_.for_each_record(text, [&](std::string_view record) {
    if (limit > 0 && record.size() + format_.terminator_size(record, text) >= limit) {
      ++task.totals.dropped_lines;
      return;
    }
    records[count++] = record;
    if (count == records.size()) hand_on();
  });
  if (!format_.is_text() && text.size() % options_.record_length != 0) {
    task.record = text.data() + text.size() - text.size() % options_.record_length;
    task.counted_to = nullptr;
    Context(task).fail(
        to_text("the file ends inside a record of ", options_.record_length, " bytes"));
  }
  hand_on();
}

void ChunkReader::check_text(std::string_view text, bool is_ascii, bool has_nul, Task& task) {
  const bool fails = options_.invalid_text == InvalidText::fail;
  if (warned_ && !fails) return;
  const bool is_valid = is_ascii || simdjson::validate_utf8(text.data(), text.size());
  if (!is_valid && fails) {
    task.record = text.data() + first_invalid_utf8(text);
    Context(task).fail(
        "this is not UTF-8; name the file's encoding, such as --encoding gbk, or pass "
        "--keep-invalid");
  }
  if ((is_valid && !has_nul) || warned_.exchange(true)) return;
  control_.warn(to_text(quote(task.file), has_nul ? " has NUL bytes" : " is not valid UTF-8",
                        ", and is read as it is; if it is text, name its encoding, "
                        "such as --encoding ",
                        has_nul ? "utf-16le" : "gbk"));
}

}  // namespace mrlocal::detail
