#include "streaming/aggregate.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "mrlocal/text.h"
#include "mrlocal/types.h"

namespace mrlocal::streaming {
namespace {

using Function = Aggregator::Function;

Function function_of(std::string_view key) {
  constexpr std::array<std::string_view, 8> names = {
      "LongValueSum:",   "LongValueMax:",   "LongValueMin:",   "DoubleValueSum:",
      "StringValueMax:", "StringValueMin:", "UniqValueCount:", "ValueHistogram:"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string_view name = names[i];
    if (key.size() >= name.size() && ::strncasecmp(&key[0], &name[0], name.size()) == 0)
      return static_cast<Function>(i);
  }
  throw Error(Error::Kind::job,
              "aggregate needs a key such as LongValueSum:ID, but got " + quote(key, 80));
}

template <class Number>
Number number_in(std::string_view key, std::string_view value) {
  if (const auto number = parse_number<Number>(std::floating_point<Number> ? trim(value) : value))
    return *number;
  throw Error(Error::Kind::job, to_text("aggregate needs a number for ", quote(key, 80),
                                        ", but got ", quote(value, 80)));
}

// Java compares UTF-16, in which U+E000 to U+FFFF come after the characters beyond them.
bool less_in_java(std::string_view a, std::string_view b) {
  const auto rank = [](char c) {
    const int byte = static_cast<unsigned char>(c);
    return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte;
  };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

// A histogram's value is an item, and optionally a tab and a count.
std::pair<std::string_view, std::int64_t> counted_item(std::string_view key,
                                                       std::string_view value) {
  const std::size_t tab = value.rfind('\t');
  if (tab == value.npos) return {value, 1};
  return {value.substr(0, tab), number_in<std::int64_t>(key, value.substr(tab + 1))};
}

}  // namespace

std::string_view Aggregator::item_of(std::string_view key, std::string_view value) {
  const Function function = function_of(key);
  if (function == Function::unique_count) return value;
  return function == Function::histogram ? counted_item(key, value).first : "";
}

Aggregator::Aggregator(std::string_view key, std::int64_t most_unique)
    : key_(key), function_(function_of(key)), most_unique_(most_unique) {}

void Aggregator::add(std::string_view value) {
  const bool is_first = std::exchange(is_first_, false);
  switch (function_) {
    case Function::long_sum:
      number_ = checked_sum(number_, number_in<std::int64_t>(key_, value));
      break;
    case Function::long_max:
    case Function::long_min: {
      const auto number = number_in<std::int64_t>(key_, value);
      if (is_first || (number > number_) == (function_ == Function::long_max)) number_ = number;
      break;
    }
    case Function::double_sum:
      real_ += number_in<double>(key_, value);
      break;
    case Function::string_max:
    case Function::string_min:
      if (is_first || less_in_java(text_, value) == (function_ == Function::string_max))
        text_ = value;
      break;
    case Function::unique_count:
    case Function::histogram: {
      const auto [item, count] = function_ == Function::histogram
                                     ? counted_item(key_, value)
                                     : std::pair<std::string_view, std::int64_t>(value, 0);
      if (!is_first && item != text_) end_item();
      text_ = item;
      number_ = checked_sum(number_, count);
    }
  }
}

void Aggregator::end_item() {
  ++items_;
  ++items_by_count_[std::exchange(number_, 0)];
}

std::string Aggregator::result() {
  if (function_ == Function::double_sum) return to_text(real_);
  if (function_ == Function::string_max || function_ == Function::string_min) return text_;
  if (function_ != Function::unique_count && function_ != Function::histogram)
    return to_text(number_);
  end_item();
  if (function_ == Function::histogram) return histogram_summary();
  return to_text(items_ > most_unique_ ? most_unique_ + 1 : items_);  // Hadoop stops one late.
}

// The number of items; and the least, median, greatest, mean and deviation of their counts.
std::string Aggregator::histogram_summary() const {
  const auto for_each_count = [&](auto visit) {
    for (const auto& [count, items] : items_by_count_) {
      for (std::int64_t i = 0; i < items; ++i) visit(count);
    }
  };
  std::int64_t sum = 0;
  std::int64_t median = 0;
  for_each_count([&, rank = std::int64_t{0}](std::int64_t count) mutable {
    sum = checked_sum(sum, count);
    if (rank++ == items_ / 2) median = count;
  });
  const double mean = static_cast<double>(sum) / static_cast<double>(items_);
  double squares = 0;
  for_each_count(
      [&](std::int64_t count) { squares += std::pow(static_cast<double>(count) - mean, 2); });
  return to_text(std::tuple(items_, items_by_count_.begin()->first, median,
                            items_by_count_.rbegin()->first, mean,
                            std::sqrt(squares / static_cast<double>(items_))));
}

}  // namespace mrlocal::streaming
