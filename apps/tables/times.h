// Orders dates and times as they are written, for --where. Thread-safe.

#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace mrlocal::tables {

// A month, a day or a time in ISO 8601, such as 2024-03 or 2024-03-01T12:00.
bool is_iso_date(std::string_view text);
// Any of those, or such as 2024/3/1, 2024年3月1日, 3/1/2024 or 9:05.
bool is_time(std::string_view text);
// Such as 01/Mar/2024 or March 1: digits, and an English month's name or its first three letters.
bool names_month(std::string_view text);

struct TimeOrder {
  std::string_view obstacle = {};  // Why the two cannot be ordered. Empty if they can.
  std::strong_ordering order = std::strong_ordering::equal;
  bool lies_within = false;  // The value is a day or a month, and the cell is some part of it.
};

// A date or time that many cells are compared with.
class TimeValue {
 public:
  explicit TimeValue(std::string_view value);

  // Compares numbers from left to right, so the year must come first, and 9:05 is before 10:00.
  TimeOrder compare(std::string_view cell) const;

 private:
  bool starts_alike(std::string_view cell) const;

  std::string value_;
  bool is_plain_iso_;  // A day in ISO 8601, with or without a time of day, and with no zone.
};

}  // namespace mrlocal::tables
