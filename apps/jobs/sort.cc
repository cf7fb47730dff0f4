#include <algorithm>
#include <string>
#include <vector>

#include "jobs/jobs.h"
#include "mrlocal/sort_key.h"
#include "tables/partitioning.h"
#include "tables/table_input.h"

namespace mrlocal::jobs {
namespace {

template <class Line>
struct SortLines {
  using Key = Line;
  using Value = None;
  void map(std::string_view line, auto& out) const { out.emit(line, {}); }
};

template <class Line>
struct UniqueLines : SortLines<Line> {
  static void combine(None& /*total*/, None /*more*/) {}
};

struct Order {
  // Takes the letters of "amount:nr" off it.
  Order(std::string& column, bool reverses_all) : is_descending(reverses_all) {
    const std::size_t colon = column.find_last_not_of("nr");
    if (colon == column.npos || column[colon] != ':' || colon + 1 == column.size()) return;
    is_numeric = column.find('n', colon) != column.npos;
    is_descending ^= column.find('r', colon) != column.npos;
    column.resize(colon);
  }

  void append(std::string& key, const auto& field) const {
    is_descending ? append_sort_field(key, Descending(field)) : append_sort_field(key, field);
  }

  bool is_numeric = false;
  bool is_descending;
};

// A key's values keep their input order, so the sort is stable.
struct SortRows : tables::TableJob {
  using Key = std::string_view;
  using Value = std::string_view;
  static constexpr bool transient_views = true;

  void map(const Row& row, auto& out) const {
    if (!admits(row, out)) return;
    const auto text_of = [&](std::size_t field) { return has_fields ? row[field] : row.text(); };
    if (orders.size() == 1 && !orders[0].is_numeric && !orders[0].is_descending)
      return out.emit(text_of(0), partitioning.tag(row, row.text()));
    static thread_local std::string key;
    key.clear();
    for (std::size_t field = 0; field < orders.size(); ++field) {
      std::optional<Decimal> number;
      if (orders[field].is_numeric && !row.read(field, number)) return;
      orders[field].is_numeric ? orders[field].append(key, number)
                               : orders[field].append(key, text_of(field));
    }
    out.emit(key, partitioning.tag(row, row.text()));
  }
  void reduce(Key /*key*/, auto& rows, auto& out) const {
    for (const std::string_view row : rows) {
      const auto [directory, text] = partitioning.untag(row);
      out.emit(directory, text);
      if (is_unique) return;
    }
  }

  std::vector<Order> orders;
  bool has_fields;  // If not, the one order is that of whole rows.
  bool is_unique;
  tables::Partitioning partitioning;
};

}  // namespace

int sort(int argc, char** argv) {
  std::vector<std::string> keys;
  bool unique = false;
  bool reverse = false;
  tables::TableInput table(tables::TableInput::Rows::copied);
  tables::Partitioning partitioning;

  Command command(
      "mrlocal sort",
      "Sorts lines by their bytes, as LC_ALL=C sort does; or the rows of a table by some "
      "fields, under its header. With several parts, each goes on where the one before ends.");
  command.example("--memory 1G big.txt sorted")
      .example("-k amount:nr -k city orders.csv -")
      .option(tables::TableInput::list_option(
          "-k, --key",
          "Sort by these fields; rows that tie keep their order. After a colon, n is "
          "for a number and r reverses: amount:nr.",
          keys))
      .flag("-u, --unique", "Keep only the first row of each key.", unique)
      .flag("--reverse", "Sort from the highest down.", reverse);
  table.declare_options(command);
  partitioning.declare_option(command);

  return command.main(argc, argv, [&](Driver& driver) {
    Options& options = driver.options();
    options.total_order = true;
    options.invalid_text = InvalidText::warn;
    const auto run = [&](auto job) { driver.run(std::move(job), driver.input(), driver.output()); };
    if (keys.empty() && !table.is_asked_for() && !partitioning.is_on() &&
        table.syntax.header != TableSyntax::Header::present) {
      tables::hint_at_table(driver, TableFormat::csv,
                            "to sort its rows under their header, pass -k or --format csv");
      options.lone_cr = LoneCr::by_file;
      using Reversed = Descending<std::string_view>;
      if (reverse) return unique ? run(UniqueLines<Reversed>{}) : run(SortLines<Reversed>{});
      return unique ? run(UniqueLines<std::string_view>{}) : run(SortLines<std::string_view>{});
    }
    tables::require_reducers(driver);
    std::vector<Order> orders;
    orders.reserve(keys.size());
    for (std::string& key : keys) orders.emplace_back(key, reverse);
    if (std::string none; keys.empty()) orders.emplace_back(none, reverse);
    table.copy_layout(driver.input(), options);
    const bool has_fields = !keys.empty();
    partitioning.prepare(keys, options);
    run(SortRows{table.job(keys, {}, options), orders, has_fields, unique, partitioning});
  });
}

}  // namespace mrlocal::jobs
