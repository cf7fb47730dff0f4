// Jobs that rank an earlier job's counts: highest first, and equal counts by key bytes. All go to
// the first part.
//
//   mrlocal::Counts counts;
//   mrlocal::run(WordCount{}, "books", counts);
//   mrlocal::run(mrlocal::TopCounts(10), counts, std::cout);

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "mrlocal/result.h"
#include "mrlocal/types.h"

namespace mrlocal {

using Counts = Result<std::string_view, std::int64_t>;

// All of them.
struct ByCount {
  using Input = std::pair<std::string_view, std::int64_t>;
  using Key = std::tuple<Descending<std::int64_t>, std::string_view>;
  using Value = None;
  using OutKey = std::string_view;
  using OutValue = std::int64_t;

  void map(const Input& counted, auto& out) const { out.emit({counted.second, counted.first}, {}); }
  static int partition(const Key& /*key*/, int /*parts*/) { return 0; }
  void reduce(const Key& key, auto& /*values*/, auto& out) const {
    out.emit(std::get<1>(key), std::get<0>(key).value);
  }
};

// The first `n`. Each mapper passes on only its own first `n`.
class TopCounts : public ByCount {
 public:
  static constexpr bool stateful_map = true;
  static constexpr bool stateful_reduce = true;

  explicit TopCounts(std::size_t n) : left_(n) {}

  void map(const Input& counted, auto& out) {
    if (left_ == 0 || left_ > largest_heap) return ByCount::map(counted, out);
    if (best_.size() == left_) {
      if (!outranks(counted, best_.front())) return;
      std::pop_heap(best_.begin(), best_.end(), outranks);
      best_.pop_back();
    }
    best_.emplace_back(counted);
    std::push_heap(best_.begin(), best_.end(), outranks);
  }
  void end_map(auto& out) {
    for (const auto& counted : best_) ByCount::map(counted, out);
  }

  void reduce(const Key& key, auto& values, auto& out) {
    if (left_ == 0) return;
    --left_;
    ByCount::reduce(key, values, out);
  }

 private:
  // A heap is outside the memory budget, and the engine's sort is not.
  static constexpr std::size_t largest_heap = 10'000;

  static constexpr auto outranks = [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  };

  std::size_t left_;
  std::vector<std::pair<std::string, std::int64_t>> best_;  // The lowest is first.
};

}  // namespace mrlocal
