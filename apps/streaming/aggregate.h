// Streaming's "-reducer aggregate". A key is FUNCTION:ID.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mrlocal::streaming {

// Folds the values of one key at a time, in constant memory. Its members throw an Error on an
// unknown function or a bad number.
class Aggregator {
 public:
  enum class Function {
    long_sum,
    long_max,
    long_min,
    double_sum,
    string_max,
    string_min,
    unique_count,
    histogram
  };

  // The functions that count distinct items need them sorted. Returns the item in a record, for
  // the shuffle to sort by; for the other functions, nothing. Checks the record too.
  static std::string_view item_of(std::string_view key, std::string_view value);

  Aggregator(std::string_view key, std::int64_t most_unique);

  const std::string& key() const { return key_; }
  std::string_view id() const { return std::string_view(key_).substr(key_.find(':') + 1); }

  void add(std::string_view value);
  std::string result();

 private:
  void end_item();
  std::string histogram_summary() const;

  std::string key_;
  Function function_;
  std::int64_t most_unique_;

  bool is_first_ = true;
  std::int64_t number_ = 0;  // Or the current item's count.
  double real_ = 0;
  std::string text_;  // Or the current item.
  std::int64_t items_ = 0;
  std::map<std::int64_t, std::int64_t> items_by_count_;
};

}  // namespace mrlocal::streaming
