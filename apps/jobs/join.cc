// A join in the reducer. RIGHT is the job's first input, so each key's rows from it come first.
// They are kept, and the rows from LEFT stream past them.

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/base/call_once.h"
#include "jobs/jobs.h"
#include "tables/appender.h"
#include "tables/partitioning.h"
#include "tables/row_list.h"
#include "tables/table_input.h"

namespace mrlocal::jobs {
namespace {

using tables::Appender;

// Makes a delimited row as wide as the first, so that what is appended lands in its columns.
// Rejects one that has more than blanks past that width.
bool fit_width(const Row& row, std::string& fitted) {
  const TableLayout& layout = row.layout();
  if (layout.delimiter.empty()) return true;
  fitted = row.text();
  for (std::size_t i = row.width(); i < layout.width; ++i) fitted += layout.delimiter;
  for (std::size_t i = layout.width; i < row.width(); ++i) {
    const std::size_t last = fitted.rfind(layout.delimiter);
    if (!trim(std::string_view(fitted).substr(last + layout.delimiter.size())).empty()) {
      row.reject(to_text("the row has ", row.width(), " fields, and the first ", layout.width));
      return false;
    }
    fitted.resize(last);
  }
  return true;
}

// The two tables' layouts and names, which are known only once all is mapped. Thread-safe.
class Sides {
 public:
  Sides(tables::TableInput& left, tables::TableInput& right) : left_(left), right_(right) {
    left.syntax.on_member = [this](std::string_view name) { note(left_side_, name); };
    right.syntax.on_member = [this](std::string_view name) { note(right_side_, name); };
  }

  const Appender& appender() {
    absl::call_once(once_, [&] {
      appender_.emplace(complete(left_side_, left_), complete(right_side_, right_),
                        left_.syntax.escape);
    });
    return *appender_;
  }

 private:
  void note(Appender::Side& side, std::string_view name) {
    constexpr std::size_t most_names = 100'000;
    const std::scoped_lock lock(mutex_);
    side.names.emplace(name);
    if (side.names.size() > most_names) {
      throw Error(Error::Kind::limit, to_text("the JSON lines of one side have over ", most_names,
                                              " different names, which is the limit for a join"));
    }
  }
  static const Appender::Side& complete(Appender::Side& side, const tables::TableInput& table) {
    side.layout = table.layout();
    side.names.insert(side.layout.names.begin(), side.layout.names.end());
    return side;
  }

  const tables::TableInput& left_;
  const tables::TableInput& right_;
  std::mutex mutex_;
  Appender::Side left_side_;
  Appender::Side right_side_;
  absl::once_flag once_;
  std::optional<Appender> appender_;
};

struct Join {
  using Key = std::string_view;
  using Value = std::pair<bool, std::string_view>;  // LEFT's row, or else RIGHT's fields, packed.
  using OutValue = std::string_view;
  static constexpr bool transient_views = true;

  void map(const Row& row, auto& out) const {
    static thread_local std::string key, value;
    const bool is_left = out.source() == 1;
    if (!(is_left ? left : right).admits(row, out)) return;
    value.clear();
    if (!is_left) {
      for (std::size_t i = key_fields; i < row.size(); ++i) tables::append_packed(value, row[i]);
    } else if (row.width() != row.layout().width && !fit_width(row, value)) {
      return;
    }
    // As in SQL, an empty key matches nothing.
    for (std::size_t i = 0; i < key_fields; ++i) {
      if (row[i].empty() && !(is_left && keeps_left)) return;
    }
    out.emit(
        row.joined(0, key_fields, key),
        {is_left, is_left ? partitioning.tag(row, value.empty() ? row.text() : value) : value});
  }

  void reduce(Key /*key*/, auto& rows, auto& out) const {
    static thread_local tables::RowList matches;
    static thread_local std::string line;
    const Appender& appender = sides->appender();
    const bool is_json = appender.writes_json();
    matches.clear();  // A failure may have left some.
    for (auto [is_left, row] : rows) {
      line.clear();
      if (!is_left) {
        for (std::size_t i = 0; !row.empty(); ++i)
          appender.append(line, i, tables::take_packed(row));
        if (is_json) line += '}';
        matches.add(line, out, temp_dir);
        continue;
      }
      const auto untagged = partitioning.untag(row);
      row = untagged.second;
      if (matches.empty() && keeps_left) out.emit(untagged.first, to_text(row, appender.nothing()));
      const std::string_view start = is_json ? row.substr(0, row.rfind('}')) : row;
      matches.for_each([&](std::string_view match) {
        partitioning.is_on() ? out.emit(untagged.first, to_text(start, match))
                             : out.emit(start, match);
      });
    }
    matches.clear();
  }

  tables::TableJob left;
  tables::TableJob right;
  std::size_t key_fields;
  bool keeps_left;
  std::string temp_dir;
  Sides* sides;
  tables::Partitioning partitioning;
};

}  // namespace

int join(int argc, char** argv) {
  std::vector<std::string> keys;
  bool keeps_left = false;
  tables::TableInput left(tables::TableInput::Rows::copied);
  tables::Partitioning partitioning;

  Command command("mrlocal join",
                  "Writes each row of LEFT with the other fields of each row of RIGHT that has its "
                  "key, in key order and LEFT's format. --where tests LEFT's rows.");
  command.arguments("LEFT RIGHT OUTPUT", 3, 3)
      .example("--on city orders.csv cities.csv joined")
      .example("--format access-log --on client=ip --left access.log owners.csv -")
      .option(tables::TableInput::list_option(
          "--on",
          "The key. Where RIGHT has another name or number for a field, write LEFT's=RIGHT's.",
          keys))
      .flag("--left", "Also keep the rows of LEFT that have no match.", keeps_left);
  left.declare_options(command);
  partitioning.declare_option(command);

  return command.main(argc, argv, [&](Driver& driver) {
    tables::require_reducers(driver);
    if (keys.empty()) throw Error(Error::Kind::usage, "name the key with --on");
    std::vector<std::string> left_keys, right_keys;
    for (const std::string& key : keys) {
      left_keys.push_back(key.substr(0, key.find('=')));
      right_keys.push_back(key.substr(key.find('=') + 1));
    }
    Options& options = driver.options();
    const Input left_files = driver.input({driver.arguments()[0]});
    const Input right_files = driver.input({driver.arguments()[1]});

    // --format and -d are for a LEFT whose name says nothing, if RIGHT's name does.
    tables::TableInput right(left);
    const auto is_named = [&](const Input& files) {
      return tables::TableInput().format_of(files, options) != TableFormat::at_blanks;
    };
    if (is_named(right_files) && !is_named(left_files))
      right.syntax.format = {}, right.syntax.delimiter = {};
    right.syntax.adds_rest = true;
    const TableFormat right_format = right.format_of(right_files, options);
    const bool formats_differ = right_format != left.format_of(left_files, options);
    if (formats_differ) right.syntax.escape = false, right.syntax.quotes = {};
    if (formats_differ && right_format == TableFormat::jsonl) {
      throw Error(Error::Kind::usage, "JSON lines can be RIGHT only if LEFT is JSON lines too");
    }

    partitioning.prepare(left_keys, options);
    Sides sides(left, right);
    const Join job{.left = left.job(left_keys, {}, options),
                   .right = right.job(right_keys, {}, options),
                   .key_fields = keys.size(),
                   .keeps_left = keeps_left,
                   .temp_dir = options.temp_dir,
                   .sides = &sides,
                   .partitioning = partitioning};
    left.copy_layout(left_files, options);
    options.header = [&] {
      const std::string header = sides.appender().header();
      return header.empty() ? header : header + options.line_end;
    };
    options.total_order = true;
    driver.run(
        job,
        inputs(read(job.right.input_format, right_files), read(job.left.input_format, left_files)),
        driver.output());
  });
}

}  // namespace mrlocal::jobs
