// What the commands that read tables share: their options, --where, and the checks that need all
// of the input.

#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mrlocal/mrlocal.h"
#include "tables/condition.h"

namespace mrlocal::tables {

// The base of a job that reads a table. A row has the job's single fields, then those of --where,
// and from `first_key` on those of the key.
struct TableJob {
  // Whether the row meets the conditions. One that is too short for a field is rejected.
  bool admits(const Row& row, const Context& out) const {
    for (std::size_t field = 0; field < row.size(); ++field) {
      if (!row.has(field) && row.layout().format != TableFormat::jsonl) [[unlikely]] {
        return row.reject_field(field, "");
      }
    }
    return meets_conditions(row, out);
  }
  bool meets_conditions(const Row& row, const Context& out) const {
    std::size_t field = first_key - conditions.size();
    for (const Condition& condition : conditions) {
      if (!condition.holds(row, field++, out)) return false;
    }
    return true;
  }

  // It lasts until this thread's next call.
  std::string_view key_of(const Row& row) const {
    static thread_local std::string buffer;
    return row.joined(first_key, row.size(), buffer);
  }

  Table<> input_format;
  std::vector<Condition> conditions;
  std::size_t first_key = 0;
};

// One table, of any number of files. It must outlive the jobs that it makes.
class TableInput {
 public:
  // Whether the command writes the table's rows back, under its header.
  enum class Rows { measured, copied };

  explicit TableInput(Rows rows = Rows::measured);
  // Another table, read with the same options, but with no conditions.
  TableInput(const TableInput& other);

  void declare_options(Command& command);
  // For -f, -k and --on: adds the comma-separated fields of each to `columns`.
  static Command::Option list_option(std::string names, std::string help,
                                     std::vector<std::string>& columns);
  // The same for --json-field, which also sets the format.
  Command::Option json_field_option(std::string help, std::vector<std::string>& columns);
  // Whether any of the options that say how to read a table was given, --skip-header aside.
  bool is_asked_for() const;
  bool has_conditions() const { return !conditions_.empty(); }

  // Makes the job that runs with `options` report on the table before it commits.
  TableJob job(std::vector<std::string> singles, const std::vector<std::string>& keys,
               Options& options);

  // The format of `input`, by the options and its files' names.
  TableFormat format_of(const Input& input, const Options& options) const;
  // Gives the job's parts the table's ending, and its header.
  void copy_layout(const Input& input, Options& options) const;
  // That of the first by name of the files opened that have rows. Thread-safe.
  TableLayout layout() const;

  TableSyntax syntax;

 private:
  void note(const TableLayout& layout);
  void check_found(const Stats& stats, std::span<const std::string> columns) const;

  Rows rows_;
  std::vector<std::string> conditions_;
  bool is_second_ = false;  // Then the first table gives the warnings of both.

  mutable std::mutex mutex_;
  std::optional<TableLayout> layout_;
};

// For a job that is about to read its input as plain lines: warns if a file is named as one in
// this format, and adds the `advice`.
void hint_at_table(const Driver& driver, TableFormat format, std::string_view advice);
inline void hint_at_json_field(const Driver& driver) {
  hint_at_table(driver, TableFormat::jsonl, "for one field, pass --json-field NAME");
}

// Refuses -r 0, for a command that cannot work without reducers.
void require_reducers(const Driver& driver);

}  // namespace mrlocal::tables
