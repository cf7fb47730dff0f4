#include "tables/table_input.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace mrlocal::tables {
namespace {

// By TableFormat.
constexpr std::array<std::string_view, 5> format_names = {"blanks", "csv", "tsv", "jsonl",
                                                          "access-log"};
constexpr std::array<std::string_view, 5> endings = {"", ".csv", ".tsv", ".jsonl", ""};

std::string_view name_of(TableFormat format) {
  return format_names[static_cast<std::size_t>(format)];
}

TableFormat parse_format(std::string_view name) {
  const auto* const found = std::ranges::find(format_names, name);
  if (found == format_names.end())
    throw Error(Error::Kind::usage, quote(name) + " is not csv, tsv, jsonl, blanks or access-log");
  return static_cast<TableFormat>(found - format_names.begin());
}

// With \t, and octal escapes such as \001.
std::string parse_delimiter(std::string_view text) {
  std::string delimiter;
  while (!text.empty()) {
    unsigned char octal = 0;
    const bool is_tab = text.starts_with("\\t");
    const bool is_octal = text.size() >= 4 && text[0] == '\\' &&
                          std::from_chars(&text[1], &text[1] + 3, octal, 8).ptr == &text[1] + 3;
    delimiter += is_tab ? '\t' : is_octal ? static_cast<char>(octal) : text[0];
    text.remove_prefix(is_tab ? 2 : is_octal ? 4 : 1);
  }
  return delimiter;
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return to_text(count, " ", noun, count == 1 ? "" : "s");
}

void warn_of_rows(const Stats& stats, const Options& options) {
  if (const std::int64_t titles = stats.counters.get("Table", "title rows"))
    options.on_warning(to_text("passed over ", count_of(titles, "title row"), " above a header"));
  if (const std::int64_t bad = stats.counters.get("Table", "bad rows"))
    options.on_warning("skipped " + count_of(bad, "bad row"));
}

}  // namespace

TableInput::TableInput(Rows rows) : rows_(rows) {
  syntax.has_command_line = true;
  if (rows == Rows::copied) syntax.header = TableSyntax::Header::by_cells;
}

TableInput::TableInput(const TableInput& other)
    : syntax(other.syntax), rows_(other.rows_), is_second_(true) {}

void TableInput::declare_options(Command& command) {
  const auto once = Command::Repeats::refused;
  command
      .option({"--format", "csv|tsv|jsonl|blanks|access-log",
               "How lines are cut into fields. By default a file's ending decides; with none that "
               "is known, they are cut at runs of blanks.",
               [this](auto& name) { syntax.format = parse_format(name); }, once})
      .option({"-d, --delimiter", "TEXT", "Fields end at TEXT, such as , or '\\t' or '\\001'.",
               [this](auto& text) { syntax.delimiter = parse_delimiter(text); }, once})
      .option({"--skip-header, --header", "",
               "Each file starts with a header. Fields that are given by name imply this.",
               [this](auto&) { syntax.header = TableSyntax::Header::present; }})
      .option({"--no-header", "", rows_ == Rows::copied ? "The first row is data." : "",
               [this](auto&) { syntax.header = TableSyntax::Header::if_named; }})
      .option({"--quotes", "on|off",
               "Whether fields may be quoted, if a file's start does not show it.",
               [this](const std::string& text) {
                 if (text != "on" && text != "off")
                   throw Error(Error::Kind::usage, quote(text) + " is not on or off");
                 syntax.quotes = text == "on";
               },
               once})
      .flag("--escape", "A backslash escapes the next character, as MySQL writes.", syntax.escape)
      .flag("--decimal-comma", "Numbers are written as 1.200,5.", syntax.decimal_comma)
      .flag("--skip-bad", "Count the rows that cannot be read, and go on.", syntax.skip_bad)
      .option({"--where", "TEST",
               "Keep only the rows that pass, such as 'status>=500' or 'path~^/api'. The signs are "
               "= != < <= > >=, and ~ for a regex.",
               [this](auto& text) { conditions_.emplace_back(text); }});
}

Command::Option TableInput::list_option(std::string names, std::string help,
                                        std::vector<std::string>& columns) {
  return {std::move(names), "FIELDS", std::move(help), [&columns](std::string_view list) {
            for (std::size_t start = 0, end = 0; start <= list.size(); start = end + 1) {
              const std::size_t name_end =
                  list.substr(start).starts_with('"') ? list.find('"', start + 1) : start;
              end = std::min(list.find(',', name_end), list.size());
              is_one_field(columns.emplace_back(list.substr(start, end - start)));  // It may throw.
            }
          }};
}

Command::Option TableInput::json_field_option(std::string help, std::vector<std::string>& columns) {
  return {"--json-field", "NAME", std::move(help),
          [this, &columns](const std::string& name) {
            syntax.format = TableFormat::jsonl;
            columns = {name.ends_with(']') ? name : '"' + name + '"'};
          },
          Command::Repeats::refused};
}

bool TableInput::is_asked_for() const {
  return syntax.format || !syntax.delimiter.empty() || !conditions_.empty() || syntax.quotes ||
         syntax.escape;
}

TableJob TableInput::job(std::vector<std::string> singles, const std::vector<std::string>& keys,
                         Options& options) {
  if (!syntax.delimiter.empty() && syntax.format && syntax.format != TableFormat::csv)
    throw Error(Error::Kind::usage,
                to_text("-d does not go with the format ", name_of(*syntax.format)));
  for (const std::string& column : singles) {
    if (!is_one_field(column)) throw Error(Error::Kind::usage, quote(column) + " is not one field");
  }
  TableJob job{{std::move(singles), syntax}, {}};
  std::vector<std::string>& columns = job.input_format.columns;
  for (const std::string& text : conditions_)
    columns.push_back(job.conditions.emplace_back(text, syntax.decimal_comma).column());
  job.first_key = columns.size();
  columns.insert(columns.end(), keys.begin(), keys.end());
  job.input_format.syntax.on_open = [this](const TableLayout& layout) { note(layout); };
  if (options.invalid_text == InvalidText::ignore) options.invalid_text = InvalidText::warn;
  options.before_commit = [this, columns, before = options](const Stats& stats) {
    check_found(stats, columns);
    is_second_ ? before.before_commit(stats) : warn_of_rows(stats, before);
  };
  return job;
}

void TableInput::note(const TableLayout& layout) {
  if (layout.is_empty) return;
  const std::scoped_lock lock(mutex_);
  if (!layout_) layout_ = layout;
  const auto refuse = [&](const auto&... problem) {
    throw Error(Error::Kind::input,
                to_text(quote(layout_->file), " and ", quote(layout.file), " ", problem...),
                layout.file);
  };
  if (layout.format != layout_->format) {
    refuse("are named as different formats, ", name_of(layout_->format), " and ",
           name_of(layout.format), "; pass --format if they are alike");
  }
  if (rows_ == Rows::copied &&
      (layout.names != layout_->names || layout.delimiter != layout_->delimiter) &&
      layout.format != TableFormat::jsonl) {
    refuse("differ in their header or delimiter, so their rows cannot go into one table");
  }
  if (layout.file < layout_->file) layout_ = layout;
}

// Only when all of a JSON input has been read is it known that no line has a member.
void TableInput::check_found(const Stats& stats, std::span<const std::string> columns) const {
  const auto found = stats.counters.groups().find("Rows with the field");
  if (found == stats.counters.groups().end()) return;
  for (const auto& [name, rows] : found->second) {
    const auto is_it = [&](const std::string& column) { return column.find(name) != column.npos; };
    if (rows > 0 || std::ranges::none_of(columns, is_it)) continue;
    std::string names;
    for (const std::string& each : layout().names) names += to_text(", ", quote(each, 60));
    throw Error(Error::Kind::job,
                to_text("no line has the field ", quote(name),
                        names.empty() ? "" : "; the first has" + names.substr(1)));
  }
}

TableFormat TableInput::format_of(const Input& input, const Options& options) const {
  if (syntax.format || !syntax.delimiter.empty()) return syntax.format_of("");
  const std::vector<Split> splits = list_splits(input, options);
  return syntax.format_of(splits.empty() ? "" : splits[0].file);
}

void TableInput::copy_layout(const Input& input, Options& options) const {
  options.extension = endings[static_cast<std::size_t>(format_of(input, options))];
  options.header = [this, line_end = options.line_end] {
    const std::string header = layout().header;
    return header.empty() ? header : header + line_end;
  };
}

TableLayout TableInput::layout() const {
  const std::scoped_lock lock(mutex_);
  return layout_.value_or(TableLayout{});
}

void hint_at_table(const Driver& driver, TableFormat format, std::string_view advice) {
  for (const std::string& name :
       std::span(driver.arguments()).first(driver.arguments().size() - 1)) {
    if (TableSyntax().format_of(name) == format)
      return driver.warn(to_text(quote(name), " is read as plain text; ", advice));
  }
}

void require_reducers(const Driver& driver) {
  if (driver.options().reducers == 0)
    throw Error(Error::Kind::usage, "this command needs at least one reducer");
}

}  // namespace mrlocal::tables
