// What pairs.cc writes, but with a key per word, whose state counts the words that follow it.

#include <absl/container/flat_hash_map.h>
#include <mrlocal/mrlocal.h>

#include <algorithm>
#include <vector>

struct Stripes {
  using Key = std::string_view;
  using Value = std::string_view;
  using State = absl::flat_hash_map<std::string, std::int64_t>;
  using OutValue = std::pair<std::string_view, std::int64_t>;
  mrlocal::Table<std::string_view> input_format{{"2"}, {.delimiter = "\t"}};

  void map(std::string_view text, auto& out) const {
    std::array<std::string_view, 2> window;
    mrlocal::for_each_word(text, [&](std::string_view word) {
      for (const std::string_view earlier : window)
        if (!earlier.empty()) out.emit(earlier, word);
      window = {window[1], word};
    });
  }
  static void add(State& stripe, Value next) { ++stripe[std::string(next)]; }
  static void merge(State& stripe, State&& more) {
    for (const auto& [next, count] : more) stripe[next] += count;
  }
  void finish(Key word, State& stripe, auto& out) const {
    std::vector<OutValue> sorted(stripe.begin(), stripe.end());
    std::ranges::sort(sorted, {}, &OutValue::first);
    for (const OutValue& counted : sorted) out.emit(word, counted);
  }
};

int main(int argc, char** argv) { return mrlocal::main(Stripes{}, argc, argv); }
