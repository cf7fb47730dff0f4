#include "tables/missing_fields.h"

#include <algorithm>

namespace mrlocal::tables {
namespace {

constexpr std::string_view group = "Lines";
constexpr std::string_view lacking = "without the field";

}  // namespace

MissingFields::MissingFields(const TableJob& job, Options& options) : first_key_(job.first_key) {
  std::string fields;
  const std::vector<std::string>& columns = job.input_format.columns;
  for (auto column = columns.begin(); column != columns.end(); ++column) {
    if (std::find(columns.begin(), column, *column) == column)
      fields += (fields.empty() ? "field " : ",") + *column;
  }
  options.before_commit = [fields, example = example_, before = options](const Stats& stats) {
    before.before_commit(stats);
    const std::int64_t missing = stats.counters.get(group, lacking);
    if (missing == 0) return;
    if (static_cast<std::uint64_t>(missing) == stats.map_input_records)
      throw Error(Error::Kind::job, to_text("no line has ", fields, example->place));
    before.on_warning(to_text("skipped ", missing, missing == 1 ? " line" : " lines", " without ",
                              fields, example->place));
  };
}

void MissingFields::note(const Row& row, Context& out) const {
  out.counter(group, lacking) += 1;
  if (example_->found.test() || example_->found.test_and_set()) return;
  const TableLayout& layout = row.layout();
  if (layout.format == TableFormat::at_blanks) example_->place = " (cut at blanks; see -d)";
  if (!layout.delimiter.empty())
    example_->place = " (cut at " + quote(layout.delimiter) + "; see -d)";
  example_->place += ", as at " + out.place();
}

}  // namespace mrlocal::tables
