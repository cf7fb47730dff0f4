#include <mrlocal/mrlocal.h>

struct WordCount {
  using Key = std::string_view;
  using Value = std::int64_t;

  void map(std::string_view line, auto& out) const {
    mrlocal::for_each_word(line, [&](std::string_view word) { out.emit(word, 1); });
  }
  static void combine(Value& total, Value more) { total += more; }
};

int main(int argc, char** argv) { return mrlocal::main(WordCount{}, argc, argv); }
