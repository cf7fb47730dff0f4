#include <string>
#include <vector>

#include "jobs/counting.h"
#include "jobs/fields.h"
#include "jobs/jobs.h"
#include "mrlocal/tokenizer.h"

namespace mrlocal::jobs {
namespace {

struct WordCount : CountingJob {
  void map_block(std::string_view text, auto& out) const {
    tokenizer.for_each(text, out, [&](std::string_view token) { out.emit(token, 1); });
  }

  Tokenizer tokenizer;
  std::string_view cut_at = tokenizer.cut_at();
};

struct JsonWordCount : CountingJob {
  void map(std::string_view line, auto& out) const {
    if (const auto text = missing.pick(field, line, out)) words.map_block(*text, out);
  }

  WordCount words;
  JsonField field;
  MissingFields missing;
};

Tokens parse_tokens(const std::string& name) {
  if (name == "whitespace") return Tokens::whitespace;
  if (name == "words") return Tokens::words;
  if (name == "chars") return Tokens::chars;
  throw Error(Error::Kind::usage, quote(name) + " is not whitespace, words or chars");
}

std::vector<std::string> read_words(const Driver& driver, std::vector<std::string> paths) {
  for (std::string& path : paths) path = driver.job_file(path);
  const Input input = driver.input(paths);
  driver.output().check(input, driver.options());
  Options options;
  options.encoding = driver.options().encoding;
  options.invalid_text = InvalidText::warn;
  options.on_warning = driver.options().on_warning;
  Counts counts;
  run(WordCount{{}, Tokenizer({})}, input, counts, options);
  std::vector<std::string> words;
  for (const auto& [word, count] : counts) words.emplace_back(word);
  return words;
}

}  // namespace

int wordcount(int argc, char** argv) {
  Tokenizer::Settings settings;
  std::vector<std::string> stopwords;
  std::string json_field;
  bool keep_invalid = false;
  Counting counting;

  Command command("mrlocal wordcount", "Counts words, and writes each with a tab and its count.");
  command.example("books counts")
      .example("--tokens words --lower --top 20 'books/*.txt' -")
      .example("--encoding gbk --tokens words --ngram 2 novel.txt pairs")
      .option(
          {"--tokens", "whitespace|words|chars",
           "What to count: all that lies between blanks, as Hadoop does (the default); words of "
           "any script, Chinese included, without punctuation; or letters and digits.",
           [&](auto& name) { settings.tokens = parse_tokens(name); }})
      .flag("--lower", "Count in lower case.", settings.lower)
      .option("--ngram", "N", "Count runs of N tokens within a line.", settings.ngram)
      .option({"--stopwords", "FILE", "Leave out the words in FILE, and n-grams that hold one.",
               [&](auto& path) { stopwords.push_back(path); }})
      .option(JsonField::option("Count the words in this field of each JSON line.", json_field))
      .flag("--keep-invalid",
            "With --lower or --tokens, take bytes that are not UTF-8 for letters.", keep_invalid);
  counting.declare_options(command);

  return command.main(argc, argv, [&](Driver& driver) {
    if (!stopwords.empty()) settings.stopwords = read_words(driver, stopwords);
    const WordCount job{{}, Tokenizer(settings)};
    Options options = driver.options();
    const bool needs_utf8 = job.tokenizer.reads_characters() && !keep_invalid;
    options.invalid_text = needs_utf8 ? InvalidText::fail : InvalidText::warn;
    if (json_field.empty()) {
      hint_at_json_lines(driver);
      return counting.run(driver, job, options);
    }
    const JsonField field(json_field, true);
    const MissingFields missing(field.description(), options);
    counting.run(driver, JsonWordCount{{}, job, field, missing}, options);
  });
}

}  // namespace mrlocal::jobs
