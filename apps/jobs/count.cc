#include <string>
#include <vector>

#include "jobs/counting.h"
#include "jobs/jobs.h"
#include "tables/missing_fields.h"

namespace mrlocal::jobs {
namespace {

struct CountLines : CountingJob {
  void map(std::string_view line, auto& out) const {
    if (!line.empty() && (line[0] > ' ' || !trim(line).empty())) out.emit(line, 1);
  }
};

struct CountFields : CountingJob, tables::TableJob {
  void map(const Row& row, auto& out) const {
    if (!missing.is_whole(row, out) || !meets_conditions(row, out)) return;
    if (row.size() > first_key) return out.emit(key_of(row), 1);
    std::string whole;
    append_escaped(whole, row.text());
    out.emit(row.text().find('\n') == whole.npos ? row.text() : whole, 1);
  }
  tables::MissingFields missing;
};

}  // namespace

int count(int argc, char** argv) {
  std::vector<std::string> fields;
  std::vector<std::string> json_field;
  tables::TableInput table;
  table.syntax.asks_about_tabs = false;  // It cuts as awk does.
  Counting counting;

  Command command("mrlocal count", "Counts lines, or fields of them. Blank lines are left out.");
  command.example("-f 1 --top 10 access.log -")
      .example("-f city,item orders.csv totals")
      .example("-f http.status --where 'level=error' --by-count 'logs/*.jsonl.gz' -")
      .option(tables::TableInput::list_option(
          "-f, --fields", "Count these fields, such as 1,7 or 2-4 or city, joined by tabs.",
          fields))
      .option(table.json_field_option("Count this field of each JSON line.", json_field));
  table.declare_options(command);
  counting.declare_options(command);

  return command.main(argc, argv, [&](Driver& driver) {
    if (!json_field.empty() && !fields.empty())
      throw Error(Error::Kind::usage, "pass -f or --json-field, not both");
    Options options = driver.options();
    if (fields.empty() && !table.is_asked_for()) {
      options.invalid_text = InvalidText::warn;
      options.skip_header = table.syntax.header == TableSyntax::Header::present;
      options.lone_cr = LoneCr::by_file;
      tables::hint_at_json_field(driver);
      return counting.run(driver, CountLines{}, options);
    }
    const tables::TableJob job = table.job({}, fields.empty() ? json_field : fields, options);
    counting.run(driver, CountFields{{}, job, {job, options}}, options);
  });
}

}  // namespace mrlocal::jobs
