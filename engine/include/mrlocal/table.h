// The input format for CSV, TSV, JSON lines and logs. `map` gets one argument for each column.
//
//   struct Revenue {
//     using Key = std::string_view;
//     using Value = mrlocal::Decimal;
//     mrlocal::Table<std::string_view, mrlocal::Decimal> input_format{.columns = {"ip",
//     "revenue"}};
//
//     void map(std::string_view ip, mrlocal::Decimal revenue, auto& out) const {
//       out.emit(ip, revenue);
//     }
//     static void combine(Value& total, Value more) { total += more; }
//   };
//
// A column's type is a string, a number, or a std::optional of one for a cell that may be empty.
// With no types, `map` gets a Row. Empty rows are skipped, and a bad one fails the job.
//
//   A column     Is
//   3, -1        a field by its number, from the start or from the end
//   2-4, 2-      several fields
//   city         the field under that name in each file's header; "2024", in quotes, is a name too
//   http.status  a member of a JSON object, or else `status` in the member `http`
//   time[:13]    the first 13 characters of any of those
//
// docs/tables.md says how each file's delimiter, quotes and header are found.

#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "mrlocal/detail/cell.h"
#include "mrlocal/formats.h"

namespace mrlocal {

enum class TableFormat { at_blanks, csv, tsv, jsonl, access_log };

// What one file has turned out to be.
struct TableLayout {
  std::string file = {};
  TableFormat format = TableFormat::at_blanks;
  std::string delimiter = {};  // Of csv and tsv.
  bool quotes = false;
  bool is_spaced = false;   // A space follows each delimiter, and is not part of the field.
  std::string header = {};  // As it is written. Empty if there is none.
  std::vector<std::string> names = {};  // In the header, or in the first JSON object.
  std::vector<std::size_t> rest = {};   // Which fields no column names, from 0.
  bool is_empty = false;                // It has no row, and no header.
  std::size_t width = 0;                // Of the header or the first row. 0 if there is neither.
};

struct TableSyntax {
  enum class Header {
    if_named,  // There is one only if a column is given by name.
    present,
    by_cells,  // In a CSV or TSV file, a first row with text above numbers is one.
  };

  // With neither, a name that ends in .csv, .tsv, .jsonl or .ndjson decides. Others: `at_blanks`.
  std::optional<TableFormat> format = {};
  std::string delimiter = {};
  std::optional<bool> quotes = {};  // Left empty, each file's start decides.
  Header header = Header::if_named;
  bool escape = false;         // A backslash escapes the next character, as MySQL writes.
  bool decimal_comma = false;  // Numbers are written as 1.200,5.
  bool skip_bad = false;       // Bad rows are counted, as "Table", "bad rows", and left out.

  // A Row goes on with all other fields. A JSON member gives two: its name, and its value as
  // written.
  bool adds_rest = false;
  bool flattens = false;  // A JSON array or object gives all its values' text, one to a line.
  // Whether a file of no known format is refused if it has tabs, and cutting at them would give
  // other fields than cutting at blanks.
  bool asks_about_tabs = true;
  bool has_command_line = false;  // If not, a message that names an option also names this struct.
  // Called from any thread, and perhaps more than once for a file. If it throws, the job fails.
  std::function<void(const TableLayout&)> on_open = {};
  // Likewise, with each name that a JSON line has outside any nested object.
  std::function<void(std::string_view)> on_member = {};

  TableFormat format_of(std::string_view file) const;
};

// A Decimal as it is written with or without a decimal comma.
std::optional<Decimal> parse_cell(std::string_view text, bool decimal_comma);

// Whether `column` is one field, and no range.
bool is_one_field(std::string_view column);

// Appends a field to a line of fields between tabs. Tabs and line breaks become \t, \n and \r, and
// a backslash is doubled where it could be taken for the start of one of those.
void append_escaped(std::string& line, std::string_view field);

namespace detail {

class TableFile;

// Some rows, with the fields that were asked for. A field that a row lacks is a null view.
struct RowBatch {
  struct Entry {
    std::string_view text;
    std::uint32_t width;
    std::uint32_t size;  // How many of `fields` are its own.
  };

  const TableFile* file = nullptr;
  Context* context = nullptr;
  std::span<const Entry> rows;
  const std::string_view* fields = nullptr;
  StableText padded;           // Where short numbers may be read a word at a time.
  bool needs_escapes = false;  // Whether `append_escaped` might change a field.
};

// Cuts one block into rows. For one thread.
class RowReader {
 public:
  virtual ~RowReader() = default;
  // Null at the end. The batch lasts until the next call.
  virtual const RowBatch* next() = 0;
};

}  // namespace detail

// One row, with its fields in the order of the columns. It lasts until `map` returns.
class Row {
 public:
  Row(const detail::RowBatch& batch, const detail::RowBatch::Entry& entry,
      const std::string_view* fields)
      : batch_(batch), entry_(entry), fields_(fields) {}

  // All of it as it is written, without its line end.
  std::string_view text() const { return entry_.text; }
  // How many fields that has, unless it is JSON.
  std::size_t width() const { return entry_.width; }
  const TableLayout& layout() const;

  std::size_t size() const { return entry_.size; }
  // False if the row is too short for the field, or in JSON if it is absent or null.
  bool has(std::size_t field) const { return fields_[field].data() != nullptr; }
  // Without its quotes. Empty if the row lacks it.
  std::string_view operator[](std::size_t field) const { return fields_[field]; }

  std::span<const std::string_view> fields() const { return {fields_, size()}; }

  // Reads a field as one of the types that a Table takes. If it is none, rejects the row and
  // returns false.
  template <class T>
  [[gnu::always_inline]] bool read(std::size_t field, T& value) const {
    const std::string_view cell = fields_[field];
    if constexpr (detail::is_a<T, std::optional>) {
      if (detail::is_empty_cell<typename T::value_type>(cell)) {
        value.reset();
        return has(field) || layout().format == TableFormat::jsonl || reject_field(field, "");
      }
      return read(field, value.emplace());
    } else if constexpr (detail::String<T>) {
      value = cell;
      return has(field) || reject_field(field, "");
    } else {
      if (batch_.padded.pads(cell) && detail::parse_short_cell(cell, value)) [[likely]] {
        return true;
      }
      return read_number(field, value);
    }
  }
  // The field's number, if it is one.
  std::optional<Decimal> number(std::size_t field) const;

  // The fields from `first` to before `last`, escaped and joined by tabs. It may lie in `buffer`.
  std::string_view joined(std::size_t first, std::size_t last, std::string& buffer) const {
    if (last == first + 1 && !batch_.needs_escapes) return fields_[first];
    return join(first, last, buffer);
  }

  // Fails the job with the row's place and the problem; or with `skip_bad`, counts the row.
  void reject(std::string_view problem) const;
  // The same for a field that is missing, or is not what is `expected`. Returns false.
  bool reject_field(std::size_t field, std::string_view expected) const;

 private:
  template <class T>
  [[gnu::noinline]] bool read_number(std::size_t field, T& value) const {
    if constexpr (std::floating_point<T>) {
      const std::optional<double> number = real(field);
      if (number) value = static_cast<T>(*number);
      return number || reject_field(field, "a number");
    } else {
      if constexpr (std::integral<T>) {  // Such as a time, which is too long for the short way.
        const std::string_view cell = fields_[field];
        if (batch_.padded.pads(cell) && detail::parse_two_short_cells(cell, value)) return true;
        if (const std::optional<T> whole = parse_number<T>(cell)) return value = *whole, true;
      }
      const std::optional<Decimal> parsed = number(field);
      if (!parsed) return reject_field(field, "a number");
      return detail::convert(*parsed, value) ||
             reject_field(field, "a whole number that fits the job's type");
    }
  }
  std::optional<double> real(std::size_t field) const;
  std::string_view join(std::size_t first, std::size_t last, std::string& buffer) const;

  const detail::RowBatch& batch_;
  const detail::RowBatch::Entry& entry_;
  const std::string_view* fields_;
};

namespace detail {

// One file of a Table, whatever the types of its columns. Thread-safe.
class OpenTable {
 public:
  // Throws if a column is malformed or not in the file, or unless the columns give `fields` fields
  // or that is 0.
  OpenTable(const FileStart& start, std::span<const std::string> columns, const TableSyntax& syntax,
            std::size_t fields);

  std::size_t next_cut(std::string_view text, std::size_t from, std::uint64_t offset) const;

  std::size_t header_size = 0;
  bool cuts_anywhere = true;

 protected:
  void for_each_row(std::string_view block, Context& context, auto visit) const {
    const std::unique_ptr<RowReader> reader = open_block(block, context);
    while (const RowBatch* const batch = reader->next()) {
      const std::string_view* fields = batch->fields;
      for (const RowBatch::Entry& entry : batch->rows)
        visit(Row(*batch, entry, std::exchange(fields, fields + entry.size)));
    }
  }

 private:
  std::unique_ptr<RowReader> open_block(std::string_view block, Context& context) const;

  std::shared_ptr<const TableFile> file_;
};

}  // namespace detail

template <class... Types>
struct Table {
  static_assert((detail::CellType<Types> && ...),
                "a Table's columns must be strings, numbers, or std::optionals of those");
  static constexpr std::size_t sample_size = 256 << 10;

  std::vector<std::string> columns = {};
  TableSyntax syntax = {};

  struct File : detail::OpenTable {
    void read(std::string_view block, Context& context, auto map) const {
      for_each_row(block, context, [&](const Row& row) {
        if constexpr (sizeof...(Types) == 0) {
          map(row.text(), row);
        } else {
          [&]<std::size_t... field>(std::index_sequence<field...>) {
            std::tuple<Types...> values;
            if ((row.read(field, std::get<field>(values)) && ...))
              map(row.text(), std::get<field>(values)...);
          }(std::index_sequence_for<Types...>());
        }
      });
    }
  };
  File open(const FileStart& start) const { return {{start, columns, syntax, sizeof...(Types)}}; }
};

}  // namespace mrlocal
