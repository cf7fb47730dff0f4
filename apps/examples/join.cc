// A reduce-side inner join of two inputs of key<TAB>value lines. Values reach reduce in input
// order, so a key's left rows come first, and only those are held in memory.

#include <mrlocal/mrlocal.h>

#include <string>
#include <utility>
#include <vector>

namespace {

struct Join {
  using Key = std::string_view;
  using Value = std::pair<bool, std::string_view>;  // Whether it is from the left input; the row.
  using OutValue = std::pair<std::string_view, std::string_view>;

  void map(std::string_view line, auto& out) const {
    if (line.empty()) return;
    const std::size_t tab = line.find('\t');
    if (tab == std::string_view::npos) out.fail("the line has no tab");
    out.emit(line.substr(0, tab), {out.source() == 0, line.substr(tab + 1)});
  }

  void reduce(Key key, auto& rows, auto& out) const {
    std::vector<std::string> lefts;
    for (const auto& [is_left, row] : rows) {
      if (is_left) {
        lefts.emplace_back(row);
      } else {
        for (const std::string& left : lefts) out.emit(key, {left, row});
      }
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  return mrlocal::Command("join", "Joins two inputs of key<TAB>value lines on their keys.")
      .arguments("LEFT RIGHT OUTPUT", 3, 3)
      .main(argc, argv,
            [](mrlocal::Driver& driver) { driver.run(Join{}, driver.input(), driver.output()); });
}
