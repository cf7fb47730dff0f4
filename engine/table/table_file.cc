#include "table/table_file.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "runtime/job_files.h"
#include "text/scan.h"

namespace mrlocal {

TableFormat TableSyntax::format_of(std::string_view file) const {
  if (!delimiter.empty()) return delimiter == "\t" ? TableFormat::tsv : TableFormat::csv;
  if (format) return *format;
  std::string name(file);
  const auto drop = [&](std::string_view codec) {
    if (absl::EndsWithIgnoreCase(name, std::string(codec))) name.resize(name.size() - codec.size());
  };
  std::ranges::for_each(detail::part_extensions, drop);
  drop(".xz");
  for (const auto& [ending, named] : {std::pair{".csv", TableFormat::csv},
                                      {".tsv", TableFormat::tsv},
                                      {".jsonl", TableFormat::jsonl},
                                      {".ndjson", TableFormat::jsonl}}) {
    if (absl::EndsWithIgnoreCase(name, ending)) return named;
  }
  return TableFormat::at_blanks;
}

namespace detail {

TableFile::TableFile(const FileStart& start, std::span<const std::string> given,
                     const TableSyntax& its_syntax)
    : syntax(its_syntax), layout{.file = start.name, .format = syntax.format_of(start.name)} {
  if (syntax.delimiter.find_first_of("\r\n") != std::string::npos)
    throw Error(Error::Kind::usage, "a delimiter must not hold a line break");
  for (const std::string& text : given) {
    Column column = Column::parse(text);
    for (std::size_t left = std::exchange(column.count, 1); left > 0; --left, ++column.index)
      columns.push_back(column);
  }
  dialect.keeps_lone_cr = keeps_lone_cr(start.text);
  if (layout.format == TableFormat::jsonl || layout.format == TableFormat::access_log) {
    if (syntax.header == TableSyntax::Header::present)
      header_size = next_row(dialect, start.text, start.text.find_first_not_of(blanks));
    layout.format == TableFormat::jsonl ? inspect_json(start, *this) : inspect_access_log(*this);
  } else {
    inspect_delimited(start, *this);
  }
  layout.is_empty = start.is_whole && layout.width == 0 &&
                    (layout.format != TableFormat::jsonl || trim(start.text).empty());
  first_row = start.offset + header_size;
  std::vector<bool> is_named(layout.width);
  for (const Column& column : columns) {
    if (column.index >= layout.width) continue;
    is_named[column.kind == Column::Kind::from_end ? layout.width - 1 - column.index
                                                   : column.index] = true;
  }
  for (std::size_t field = 0; field < layout.width; ++field) {
    if (!is_named[field]) layout.rest.push_back(field);
  }
  if (syntax.on_open) syntax.on_open(layout);
}

std::string TableFile::explained(std::string_view problem) const {
  const bool names_option = problem.find(" -") != problem.npos && !syntax.has_command_line;
  return to_text(problem,
                 names_option ? " (a job of your own sets such options in Table::syntax)" : "");
}

void TableFile::reject(std::string_view row, std::string_view problem, Context& context) const {
  if (!syntax.skip_bad)
    context.fail(explained(to_text(problem, "; to leave out such rows, pass --skip-bad")), row);
  context.counter("Table", "bad rows") += 1;
}

const Column* find_names(std::span<const std::string> names, TableFile& file) {
  std::vector<std::string> folded;
  const Column* twice = nullptr;
  for (Column& column : file.columns) {
    if (column.name.empty()) continue;
    std::span<const std::string> among = names;
    std::string wanted = column.name;
    if (std::ranges::count(among, wanted) == 0) {
      while (folded.size() < names.size()) folded.push_back(fold_name(names[folded.size()]));
      among = folded;
      wanted = fold_name(wanted);
    }
    const auto count = std::ranges::count(among, wanted);
    if (count == 0) return &column;
    if (count > 1) twice = &column;
    column.kind = Column::Kind::numbered;
    column.index = static_cast<std::size_t>(std::ranges::find(among, wanted) - among.begin());
  }
  if (twice == nullptr) return nullptr;
  throw Error(Error::Kind::input,
              to_text(quote(file.layout.file), " has more than one column ", quote(twice->name),
                      "; give its number, or its name exactly as it is written"),
              file.layout.file);
}

std::string describe_missing(const Column& column, std::span<const std::string> names) {
  constexpr std::size_t most_listed = 100;
  std::string text = to_text(
      "has no column ", quote(column.name),
      column.name.ends_with(']') ? " (only a field's start can be taken, as in time[:13])" : "",
      "; its columns are ");
  for (std::size_t i = 0; i < std::min(names.size(), most_listed); ++i)
    text += to_text(i == 0 ? "" : ", ", quote(names[i], 60));
  return names.size() > most_listed ? text + " and more" : text;
}

OpenTable::OpenTable(const FileStart& start, std::span<const std::string> columns,
                     const TableSyntax& syntax, std::size_t fields)
    : file_(std::make_shared<TableFile>(start, columns, syntax)) {
  header_size = file_->header_size;
  cuts_anywhere = !file_->dialect.quotes && !file_->dialect.escape;
  if (fields > 0 && (file_->columns.size() != fields || syntax.adds_rest ||
                     std::ranges::count(file_->columns, Column::Kind::onward, &Column::kind) > 0)) {
    throw Error(Error::Kind::usage,
                to_text("a Table of ", fields, " type(s) needs columns that give as many fields"));
  }
}

std::size_t OpenTable::next_cut(std::string_view text, std::size_t from,
                                std::uint64_t /*offset*/) const {
  return next_row(file_->dialect, text, from);
}

std::unique_ptr<RowReader> OpenTable::open_block(std::string_view block, Context& context) const {
  if (file_->titles > 0 && context.offset() == file_->first_row)
    context.counter("Table", "title rows") += static_cast<std::int64_t>(file_->titles);
  switch (file_->layout.format) {
    case TableFormat::jsonl:
      return json_rows(*file_, block, context);
    case TableFormat::access_log:
      return access_log_rows(*file_, block, context);
    default:
      return delimited_rows(*file_, block, context);
  }
}

}  // namespace detail
}  // namespace mrlocal
