// One --where: a field, a comparison and a value, such as status>=500. Thread-safe.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "mrlocal/table.h"
#include "regex/line_matcher.h"
#include "tables/times.h"

namespace mrlocal::tables {

class Condition {
 public:
  // Throws a usage Error if `text` has no comparison.
  Condition(std::string_view text, bool decimal_comma);

  const std::string& column() const { return column_; }
  // Whether the row's `field` meets it. If the two cannot be compared, rejects the row.
  bool holds(const Row& row, std::size_t field, const Context& out) const;

 private:
  enum Outcome : unsigned { less = 1, equal = 2, greater = 4 };

  // Returns false.
  bool reject_time(const Row& row, std::size_t field, std::string_view obstacle) const;
  bool matches(const Row& row, std::string_view cell, const Context& out) const;

  std::string column_;
  std::string value_;
  std::optional<Decimal> number_;
  unsigned accepted_ = 0;  // Outcomes.
  bool is_order_ = false;
  bool is_quoted_ = false;
  std::optional<TimeValue> time_;  // If the value is a date, or a time of day.
  std::optional<regex::LineMatcher> pattern_;
};

}  // namespace mrlocal::tables
