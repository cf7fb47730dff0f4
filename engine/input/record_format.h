// Where one record ends and the next begins.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrlocal/options.h"
#include "mrlocal/text.h"

namespace mrlocal::detail {

class RecordFormat {
 public:
  // Text may also be cut after the bytes in `cut_at`, if the records are plain lines.
  explicit RecordFormat(const Options& options, std::string_view cut_at = {});

  // Whether a mapper can be given many records in one piece of text, and find the same ones.
  bool plain_lines() const { return plain_lines_; }
  bool is_text() const { return length_ == 0; }
  // Whether a cut can be found without reading from the start of the file.
  bool cuts_anywhere() const { return csv_delimiter_ == 0; }
  // How many bytes `next_cut` must see on each side of a cut.
  std::size_t margin() const { return delimiter_.size() + 2; }

  // The first place after `from` at which `text` can be cut, or its size. `text` begins at `offset`
  // of its file, and either at a cut or `margin` bytes before `from`.
  std::size_t next_cut(std::string_view text, std::size_t from, std::uint64_t offset) const;

  // The size of the terminator that follows `record`, a piece of `text`.
  std::size_t terminator_size(std::string_view record, std::string_view text) const;

  // Calls `visit(record)` on each record of `text`, which runs from one cut to another.
  void for_each_record(std::string_view text, auto visit) const {
    if (length_ > 0) {
      for (std::size_t i = 0; i < text.size(); i += length_) visit(text.substr(i, length_));
    } else if (delimiter_.empty() && (csv_delimiter_ == 0 || text.find('"') == text.npos)) {
      for_each_line(text, visit);
    } else {
      while (!text.empty()) {
        const std::string_view record = first_record(text);
        visit(record);
        text.remove_prefix(record.size() + terminator_size(record, text));
      }
    }
  }

 private:
  std::string_view first_record(std::string_view text) const;
  std::size_t find_line_end(std::string_view text, std::size_t from) const;
  std::size_t find_unquoted_line_end(std::string_view text, std::size_t from) const;
  std::size_t find_certain_delimiter(std::string_view text, std::size_t from) const;

  std::string_view delimiter_;
  std::size_t length_;
  char csv_delimiter_;
  bool plain_lines_;
  std::array<bool, 256> cuts_after_{};
};

}  // namespace mrlocal::detail
