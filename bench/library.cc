// Times the library inside one process, and prints the seconds. Loading the data is left out.

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>

#include "examples/kmeans.h"
#include "mrlocal/ranking.h"
#include "word_count.h"

namespace {

using Point = kmeans::Point<8>;
using Sums = std::vector<kmeans::Sum<8>>;
constexpr std::size_t clusters = 32;

void time(auto work) {
  const auto start = std::chrono::steady_clock::now();
  const auto checksum = work();
  // The harness reads the last line.
  std::cout << checksum << '\n'
            << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << '\n';
}

void move_with_mrlocal(const std::vector<Point>& points, std::vector<Point>& centres) {
  mrlocal::ResultOf<kmeans::Round<8>> moved;
  mrlocal::run(kmeans::Round<8>{centres}, points, moved);
  for (const auto& [cluster, centre] : moved) centres[cluster] = centre;
}

void move_by_hand(const std::vector<Point>& points, std::vector<Point>& centres) {
  const auto add_points = [&](const tbb::blocked_range<std::size_t>& range, Sums sums) {
    for (std::size_t i = range.begin(); i != range.end(); ++i)
      sums[kmeans::nearest(points[i], centres)].add({points[i], 1});
    return sums;
  };
  const auto add_sums = [](Sums sums, const Sums& more) {
    for (std::size_t i = 0; i < clusters; ++i) sums[i].add(more[i]);
    return sums;
  };
  const Sums sums = tbb::parallel_reduce(tbb::blocked_range<std::size_t>(0, points.size()),
                                         Sums(clusters), add_points, add_sums);
  for (std::size_t i = 0; i < clusters; ++i) {
    for (std::size_t d = 0; d < centres[i].size(); ++d)
      centres[i][d] = sums[i].total[d] / static_cast<double>(sums[i].count);
  }
}

void time_kmeans(std::size_t count, auto move) {
  std::mt19937_64 random(1);
  std::vector<Point> points(count);
  for (Point& point : points) {
    for (double& coordinate : point) coordinate = std::uniform_real_distribution()(random);
  }
  std::vector<Point> centres(points.begin(), points.begin() + clusters);
  time([&] {
    for (int round = 0; round < 5; ++round) move(points, centres);
    return centres[0][0];
  });
}

void time_counting(std::string_view mode, const std::string& path) {
  std::string text(mode == "memory" ? std::filesystem::file_size(path) : 0, '\0');
  std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text));
  time([&] {
    mrlocal::Counts counts;
    mrlocal::run(WordCount{}, mode == "memory" ? mrlocal::Input::text(text) : path, counts);
    if (mode == "chained") mrlocal::run(mrlocal::ByCount{}, counts, counts);
    return counts.size();
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view mode = argc == 3 ? argv[1] : "";
  if (mode == "kmeans" || mode == "kmeans-by-hand") {
    time_kmeans(mrlocal::Command::number(argv[2], clusters),
                mode == "kmeans" ? move_with_mrlocal : move_by_hand);
  } else if (mode == "files" || mode == "memory" || mode == "chained") {
    time_counting(mode, argv[2]);
  } else {
    std::cerr
        << "Usage: library files|memory|chained FILE, or library kmeans|kmeans-by-hand POINTS\n";
    return 2;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
