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

// Keeps the `n` highest that it has been offered.
class Leaders {
 public:
  using Counted = std::pair<std::string, std::int64_t>;
  // A heap is outside the memory budget, so for more than this it is better to sort.
  static constexpr std::size_t sensible_size = 10'000;

  static constexpr auto outranks = [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  };

  explicit Leaders(std::size_t n) : n_(n) {}

  void offer(const ByCount::Input& counted) {
    if (heap_.size() == n_) {
      if (n_ == 0 || !outranks(counted, heap_.front())) return;
      std::pop_heap(heap_.begin(), heap_.end(), outranks);
      heap_.pop_back();
    }
    heap_.emplace_back(counted);
    std::push_heap(heap_.begin(), heap_.end(), outranks);
  }

  // The lowest comes first; the rest are in no order.
  const std::vector<Counted>& all() const { return heap_; }
  bool is_full() const { return heap_.size() == n_; }

 private:
  std::size_t n_;
  std::vector<Counted> heap_;
};

// The first `n`. Each mapper passes on only its own first `n`.
class TopCounts : public ByCount {
 public:
  static constexpr bool stateful_map = true;
  static constexpr bool stateful_reduce = true;

  explicit TopCounts(std::size_t n) : left_(n), best_(n) {}

  void map(const Input& counted, auto& out) {
    left_ > Leaders::sensible_size ? ByCount::map(counted, out) : best_.offer(counted);
  }
  void end_map(auto& out) {
    for (const auto& counted : best_.all()) ByCount::map(counted, out);
  }

  void reduce(const Key& key, auto& values, auto& out) {
    if (left_ == 0) return;
    --left_;
    ByCount::reduce(key, values, out);
  }

 private:
  std::size_t left_;
  Leaders best_;
};

}  // namespace mrlocal
