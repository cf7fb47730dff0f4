#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "jobs/counting.h"
#include "jobs/jobs.h"
#include "jobs/token_options.h"
#include "tables/missing_fields.h"

namespace mrlocal::jobs {
namespace {

struct WordCount : CountingJob {
  void map_block(std::string_view text, auto& out) const {
    tokenizer.for_each(text, out, [&](std::string_view token) { out.emit(token, 1); });
  }

  Tokenizer tokenizer;
  std::string_view cut_at = tokenizer.cut_at();
};

// Counts the tokens of documents, each of which is a line or some fields of a row.
struct DocumentWords : CountingJob {
  void map(std::string_view line, auto& out) const { count_in({&line, 1}, out); }

  void count_in(std::span<const std::string_view> texts, auto& out) const {
    static thread_local absl::flat_hash_set<std::string> seen;
    for (const std::string_view text : texts) {
      tokenizer.for_each(text, out, [&](std::string_view token) {
        if (!once_each || seen.emplace(token).second) out.emit(token, 1);
      });
    }
    seen.clear();
  }

  Tokenizer tokenizer;
  bool once_each;
};

struct FieldWords : CountingJob, tables::TableJob {
  void map(const Row& row, auto& out) const {
    if (!missing.is_whole(row, out) || !meets_conditions(row, out)) return;
    if (row.size() == first_key) return words.map(row.text(), out);
    words.count_in(row.fields().subspan(first_key), out);
  }

  DocumentWords words;
  tables::MissingFields missing;
};

}  // namespace

int wordcount(int argc, char** argv) {
  TokenOptions tokens;
  std::vector<std::string> fields;
  bool documents = false;
  tables::TableInput table;
  Counting counting;

  Command command("mrlocal wordcount", "Counts words, and writes each with a tab and its count.");
  command.example("books counts")
      .example("--tokens words --lower --top 20 'books/*.txt' -")
      .example("--encoding gbk --tokens words --ngram 2 novel.txt pairs");
  tokens.declare_options(command);
  counting.declare_options(command);
  command
      .flag("--documents",
            "Count the lines or rows that hold a token, and not each time it occurs.", documents)
      .option(tables::TableInput::list_option(
          "-f, --fields", "Count the words in these fields of a table.", fields))
      .option(table.json_field_option("Count the words in this field of each JSON line.", fields));
  table.declare_options(command);

  return command.main(argc, argv, [&](Driver& driver) {
    Options options = driver.options();
    const Tokenizer tokenizer = tokens.make_tokenizer(driver, options);
    const DocumentWords words{{}, tokenizer, documents};
    if (fields.empty()) tables::hint_at_json_field(driver);
    if (fields.empty() && !table.is_asked_for()) {
      options.skip_header = table.syntax.header == TableSyntax::Header::present;
      if (documents) return counting.run(driver, words, options);
      return counting.run(driver, WordCount{{}, tokenizer}, options);
    }
    table.syntax.flattens = true;
    const tables::TableJob job = table.job({}, fields, options);
    counting.run(driver, FieldWords{{}, job, words, {job, options}}, options);
  });
}

}  // namespace mrlocal::jobs
