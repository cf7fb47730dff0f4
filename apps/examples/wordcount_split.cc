// The tutorial word count that cuts lines with Java's split(" ") and has no combiner. A line that
// throws is counted and skipped; here, that is one with a word over -D wordcount.longest bytes.

#include <mrlocal/mrlocal.h>

#include <stdexcept>

namespace {

// Keeps leading and inner empty tokens, and drops trailing ones. An empty line is one empty token.
void split_as_java(std::string_view line, auto visit) {
  if (line.empty()) return visit(line);
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
    for (end = start; end < line.size() && line[end] != ' ';) ++end;
    visit(line.substr(start, end - start));
  }
}

struct WordCount {
  using Key = std::string_view;
  using Value = std::int64_t;

  void map(std::string_view line, auto& out) const {
    try {
      split_as_java(line, [&](std::string_view word) {
        if (word.size() > longest) throw std::length_error("word too long");
        out.emit(word, 1);
      });
    } catch (const std::length_error&) {
      out.counter("WordCount$Counter", "LINESKIP") += 1;
    }
  }

  void reduce(Key word, auto& counts, auto& out) const {
    Value total = 0;
    for (const Value count : counts) total += count;
    out.emit(word, total);
  }

  std::size_t longest;
};

}  // namespace

int main(int argc, char** argv) {
  return mrlocal::Command("wordcount_split", "Counts what lies between spaces.")
      .main(argc, argv, [](mrlocal::Driver& driver) {
        const auto longest =
            driver.options().config.get("wordcount.longest", std::string_view::npos);
        driver.run(WordCount{longest}, driver.input(), driver.output());
      });
}
