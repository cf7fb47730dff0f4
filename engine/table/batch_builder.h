// What the readers of all table formats share: the batch that they fill, and their memory. For one
// thread.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "table/table_file.h"
#include "text/scan.h"

namespace mrlocal::detail {

// A T that the thread keeps for its next block, unless a long row has made it large.
template <class T>
class Reused {
 public:
  explicit Reused(std::string_view block)
      : held_(spare ? std::move(spare) : std::make_unique<T>()),
        is_kept_(block.size() <= 2 * block_size) {}
  Reused(const Reused&) = delete;
  ~Reused() {
    if (is_kept_) spare = std::move(held_);
  }

  T& operator*() const { return *held_; }
  T* operator->() const { return held_.get(); }

 private:
  static inline thread_local std::unique_ptr<T> spare;

  std::unique_ptr<T> held_;
  bool is_kept_;
};

class BatchBuilder {
 public:
  // Few enough to stay in the L1 cache.
  static constexpr std::size_t most_rows = 256;
  static constexpr std::size_t most_fields = 1024;

  BatchBuilder(const TableFile& file, std::string_view block, Context& context)
      : file_(file),
        memory_(block),
        batch_{.file = &file,
               .context = &context,
               .rows = {},
               .padded = file.syntax.decimal_comma ? StableText() : StableText(block)} {}

  void clear() {
    rows_ = fields_ = 0;
    memory_->text.resize(1);
    memory_->text[0].clear();
  }
  bool is_full() const { return rows_ == most_rows || fields_ >= most_fields; }
  // Null if it has no rows.
  const RowBatch* finish(bool needs_escapes) {
    batch_.rows = {memory_->rows.data(), rows_};
    batch_.fields = memory_->fields.data();
    batch_.needs_escapes = needs_escapes;
    return rows_ > 0 ? &batch_ : nullptr;
  }

  // Room for this many fields of the next row. Those that it had are kept.
  std::string_view* fields(std::size_t count) {
    if (fields_ + count > memory_->fields.size()) [[unlikely]] {
      memory_->fields.resize(2 * (fields_ + count));
    }
    return memory_->fields.data() + fields_;
  }
  void add_row(std::string_view text, std::size_t width, std::size_t size) {
    memory_->rows[rows_++] = {text, static_cast<std::uint32_t>(width),
                              static_cast<std::uint32_t>(size)};
    fields_ += size;
  }
  // For a loop that adds up to `count` rows of `size` fields by itself, and then calls `take`.
  struct Room {
    RowBatch::Entry* rows;
    RowBatch::Entry* end;
    std::string_view* fields;
  };
  Room room(std::size_t size, std::size_t count) {
    count = is_full() ? 0 : std::min({count, most_rows - rows_, most_fields / (size + 1) + 1});
    return {memory_->rows.data() + rows_, memory_->rows.data() + rows_ + count,
            fields(count * size)};
  }
  void take(Room filled) {
    rows_ = static_cast<std::size_t>(filled.rows - memory_->rows.data());
    fields_ = static_cast<std::size_t>(filled.fields - memory_->fields.data());
  }
  // Adds a row whose fields are `field(index)`, whatever the columns.
  void pick_row(std::string_view text, std::size_t width, auto field) {
    std::size_t size = 0;
    const auto add = [&](std::string_view cell) {
      fields(size + 1)[size] = {cell.data(), cell.size()}, ++size;
    };
    for (const Column& column : file_.columns) {
      if (column.index >= width) {
        add({});
      } else if (column.kind == Column::Kind::onward) {
        for (std::size_t i = column.index; i < width; ++i) add(column.cut(field(i)));
      } else {
        const bool from_end = column.kind == Column::Kind::from_end;
        add(column.cut(field(from_end ? width - 1 - column.index : column.index)));
      }
    }
    if (file_.syntax.adds_rest) {
      for (const std::size_t i : file_.layout.rest) add(i < width ? field(i) : "");
      for (std::size_t i = file_.layout.width; file_.layout.header.empty() && i < width; ++i)
        add(field(i));
    }
    add_row(text, width, size);
  }

  // A copy of a field that is not in the block as it is.
  std::string_view keep(std::string_view cell) {
    if (cell.size() >= memory_->text.back().spare())
      memory_->text.emplace_back().room(std::max<std::size_t>(cell.size(), 16 << 10));
    ByteBuffer& buffer = memory_->text.back();
    buffer.append(cell);
    return batch_.context->keep(buffer.view().substr(buffer.size() - cell.size()));
  }
  void reject(std::string_view row, std::string_view problem) const {
    file_.reject(row, problem, *batch_.context);
  }

 private:
  struct Memory {
    Memory() { text.emplace_back().room(16 << 10); }

    std::array<RowBatch::Entry, most_rows> rows;
    std::vector<std::string_view> fields;
    std::vector<ByteBuffer> text;
  };

  const TableFile& file_;
  Reused<Memory> memory_;
  RowBatch batch_;
  std::size_t rows_ = 0;
  std::size_t fields_ = 0;
};

// Takes the first line that is not blank off `text`. Empty if there is none.
inline std::string_view take_line(std::string_view& text, const Dialect& dialect) {
  while (!text.empty()) {
    const std::size_t size = dialect.keeps_lone_cr ? std::min(text.find('\n'), text.size() - 1) + 1
                                                   : next_row(dialect, text, 0);
    std::string_view line = text.substr(0, size);
    text.remove_prefix(size);
    for (std::size_t i = 0; i < size; i += cache_line) prefetch_text(line.data() + i);
    while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with(utf8_mark)) line.remove_prefix(utf8_mark.size());  // Of joined files.
    if (!line.empty() && (line[0] > ' ' || !trim(line).empty())) return line;
  }
  return {};
}

}  // namespace mrlocal::detail
