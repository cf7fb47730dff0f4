#include "tables/condition.h"

#include <algorithm>
#include <array>

namespace mrlocal::tables {
namespace {

constexpr std::size_t day_size = std::string_view("2024-03-01").size();

// Whether `text` starts as `shape` does, in which a 9 stands for any digit.
bool starts_like(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::equal(shape.begin(), shape.end(), text.begin(), [](char wanted, char c) {
           return wanted == '9' ? c >= '0' && c <= '9' : c == wanted;
         });
}

// A month, a day or a time, such as 2024-03 or 2024-03-01T12:00.
bool is_iso_date(std::string_view text) {
  return starts_like(text, "9999-99-99") || (text.size() == 7 && starts_like(text, "9999-99"));
}

// "+08:00", of a time in ISO 8601. Empty if it has none.
std::string_view offset_of(std::string_view time) {
  const std::string_view offset =
      time.substr(std::min(time.find_first_of("Z+-", day_size), time.size()));
  return offset == "Z" ? "+00:00" : offset;
}

// Dates sort by their bytes only if they are spelt alike, up to the T or space before the time, and
// have one offset. One that starts with its day or month does not sort at all. Returns what is
// wanted of the cell, or nothing if the two can be ordered.
std::string_view obstacle_to_order(std::string_view cell, std::string_view value) {
  const bool starts_with_day_or_month =
      std::ranges::any_of(std::array{"9/9/", "9/99/", "99/9/", "99/99/", "99.99.99", "99-99-99"},
                          [&](auto shape) { return starts_like(value, shape); });
  if (is_iso_date(cell) != is_iso_date(value) || starts_with_day_or_month)
    return "both must be spelt as 2024-03-01 is";
  if (!is_iso_date(cell) || std::min(cell.size(), value.size()) <= day_size) return {};
  if (cell[day_size] != value[day_size])
    return "both must have a T before the time, or both a space";
  if (offset_of(cell).empty() || offset_of(value).empty() || offset_of(cell) == offset_of(value))
    return {};
  return "both must be in one time zone";
}

}  // namespace

Condition::Condition(std::string_view text, bool decimal_comma) {
  const std::size_t name_end = text.starts_with('"') ? text.find('"', 1) : 0;
  const std::size_t start = std::min(text.find_first_of("=!<>~", name_end), text.size());
  const std::string_view rest = text.substr(start);
  const std::string_view sign =
      rest.substr(0, !rest.starts_with('~') && rest.size() > 1 && rest[1] == '=' ? 2 : 1);
  column_ = trim(text.substr(0, start));
  if (sign.empty() || sign == "!" || column_.empty() || rest.starts_with("<>") ||
      rest.starts_with("=>") || rest.starts_with("=<") || rest.starts_with("=~") ||
      !is_one_field(column_)) {
    throw Error(
        Error::Kind::usage,
        quote(text) + " is not a test such as 'status>=500'; the signs are = != < <= > >= and ~");
  }
  if (sign == "~") {
    pattern_.emplace(rest.substr(1), 0);
    return;
  }
  value_ = trim(rest.substr(sign.size()));
  // As in SQL, quotes make a value text.
  if (value_.size() > 1 && value_.front() == value_.back() &&
      (value_[0] == '"' || value_[0] == '\'')) {
    value_ = value_.substr(1, value_.size() - 2);
    is_quoted_ = true;
  } else {
    number_ = parse_cell(value_, decimal_comma);
    for (const char* const joiner : {" and ", " or ", " AND ", " OR ", "&&", "||"}) {
      if (value_.find_first_of("=<>~", value_.find(joiner)) == value_.npos) continue;
      throw Error(Error::Kind::usage,
                  quote(text) +
                      " is more than one test; give --where once for each that must hold, "
                      "use ~ for a choice, or put quotes around the value");
    }
  }
  is_period_ = is_iso_date(value_) && value_.size() <= day_size && !is_quoted_;
  is_order_ = sign[0] == '<' || sign[0] == '>';
  accepted_ = sign == "!=" ? less | greater
                           : (sign[0] == '<' ? less : 0U) | (sign[0] == '>' ? greater : 0U) |
                                 (sign.ends_with('=') ? equal : 0U);
}

bool Condition::holds(const Row& row, std::size_t field, const Context& out) const {
  const std::string_view cell = row[field];
  const auto accepts = [&](std::strong_ordering order) {
    return (accepted_ & (order < 0 ? less : order > 0 ? greater : equal)) != 0;
  };
  if (pattern_) return matches(row, cell, out);
  // Is noon on a day equal to that day, or after it? It matters unless the sign is < or >=.
  if (is_period_ && cell.size() > value_.size() && cell.starts_with(value_) && is_iso_date(cell) &&
      accepts(std::strong_ordering::equal) != accepts(std::strong_ordering::greater)) {
    out.fail(to_text("--where compares ", quote(cell, 60), " with ", quote(value_),
                     ", which it lies within; to compare only as much of it, write ", column_,
                     "[:", value_.size(), "]"),
             row.text());
  }
  if (!is_order_) {
    const std::optional<Decimal> number = number_ ? row.number(field) : std::nullopt;
    return accepts(number ? *number <=> *number_ : cell <=> value_);
  }
  if (number_) {
    std::optional<Decimal> number;
    return row.read(field, number) && number && accepts(*number <=> *number_);
  }
  if (trim(cell).empty()) return false;
  if (is_quoted_ && !is_iso_date(value_)) return accepts(cell <=> value_);
  if (const std::string_view obstacle = obstacle_to_order(trim(cell), value_); !obstacle.empty())
    return row.reject_field(
        field, to_text("a date that can be compared with ", quote(value_), ": ", obstacle));
  if (is_iso_date(value_)) return accepts(trim(cell) <=> value_);
  if (!row.number(field)) return accepts(cell <=> value_);
  row.reject(to_text("--where compares the number ", quote(cell), " with ", quote(value_),
                     ", which is none; to compare them as text, put quotes around it"));
  return false;
}

bool Condition::matches(const Row& row, std::string_view cell, const Context& out) const try {
  bool found = false;
  pattern_->find_in_record(cell.empty() ? "" : cell, out.record_limit(),
                           [&](std::string_view) { found = true; });
  return found;
} catch (const regex::LineMatcher::Failure& failure) {
  out.fail(failure.problem, row.text());
}

}  // namespace mrlocal::tables
