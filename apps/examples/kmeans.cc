// Clusters points in the plane. They are parsed once, and every round runs on them in memory.

#include "kmeans.h"

namespace {

using Point = kmeans::Point<2>;

struct ParsePoints {
  using Key = Point;
  using Value = mrlocal::None;

  void map(std::string_view line, auto& out) const {
    Point point{};
    std::size_t count = 0;
    mrlocal::for_each_word(line, [&](std::string_view word) {
      const auto number = mrlocal::parse_number<double>(word);
      if (!number || count == point.size()) out.fail("a line must hold two numbers");
      point[count++] = *number;
    });
    if (count == 1) out.fail("a line must hold two numbers");
    if (count > 0) out.emit(point, {});
  }
};

}  // namespace

int main(int argc, char** argv) {
  std::size_t clusters = 2;
  int rounds = 10;
  return mrlocal::Command("kmeans", "Clusters lines of two numbers, and writes the centres.")
      .option("-k", "N", "The number of clusters. They start at the first N points.", clusters)
      .option("--rounds", "N", "The number of rounds.", rounds)
      .main(argc, argv, [&](mrlocal::Driver& driver) {
        driver.output().check(driver.input(), driver.options());
        mrlocal::Options map_only = driver.options();
        map_only.reducers = 0;
        mrlocal::ResultOf<ParsePoints> parsed;
        driver.run(ParsePoints{}, driver.input(), parsed, map_only);
        std::vector<Point> points;
        for (const auto& [point, none] : parsed) points.push_back(point);
        if (clusters == 0 || points.size() < clusters) {
          throw mrlocal::Error(mrlocal::Error::Kind::usage,
                               "-k must be from 1 to the number of points");
        }

        kmeans::Round<2> round{
            {points.begin(), points.begin() + static_cast<std::ptrdiff_t>(clusters)}};
        for (int i = 1; i < rounds; ++i) {
          mrlocal::ResultOf<kmeans::Round<2>> moved;
          driver.run(round, points, moved);
          for (const auto& [cluster, centre] : moved) round.centres[cluster] = centre;
        }
        driver.run(round, points, driver.output());
      });
}
