#include "tables/condition.h"

#include <algorithm>

namespace mrlocal::tables {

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
  if (!number_ && is_time(value_)) time_.emplace(value_);
  is_order_ = sign[0] == '<' || sign[0] == '>';
  if (is_order_ && !is_quoted_ && !time_ && names_month(value_)) {
    throw Error(Error::Kind::usage,
                quote(text) +
                    " cannot order dates whose month is a word; pick months with ~, or put quotes "
                    "around the value to compare it as text");
  }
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
  if (time_ && !trim(cell).empty()) {
    const TimeOrder times = time_->compare(trim(cell));
    // Is noon on a day equal to that day, or after it? It matters unless the sign is < or >=.
    if (times.lies_within &&
        accepts(std::strong_ordering::equal) != accepts(std::strong_ordering::greater)) {
      out.fail(to_text("--where compares ", quote(cell, 60), " with ", quote(value_),
                       ", which it lies within; ",
                       is_iso_date(value_) ? to_text("to compare only as much of it, write ",
                                                     column_, "[:", value_.size(), "]")
                                           : "test it by >= and <"),
               row.text());
    }
    if (is_order_ && !times.obstacle.empty()) return reject_time(row, field, times.obstacle);
    if (is_order_) return accepts(times.order);
  }
  if (!is_order_) {
    if (!row.has(field) && value_ == "null" && !is_quoted_)
      return accepts(std::strong_ordering::equal);
    const std::optional<Decimal> number = number_ ? row.number(field) : std::nullopt;
    return accepts(number ? *number <=> *number_ : cell <=> value_);
  }
  if (number_) {
    std::optional<Decimal> number;
    return row.read(field, number) && number && accepts(*number <=> *number_);
  }
  if (trim(cell).empty()) return false;
  if (is_quoted_) return accepts(cell <=> value_);
  if (is_iso_date(trim(cell))) return reject_time(row, field, "both must be spelt alike");
  if (!row.number(field)) return accepts(cell <=> value_);
  row.reject(to_text("--where compares the number ", quote(cell), " with ", quote(value_),
                     ", which is none; to compare them as text, put quotes around it"));
  return false;
}

bool Condition::reject_time(const Row& row, std::size_t field, std::string_view obstacle) const {
  return row.reject_field(
      field, to_text("a date that can be compared with ", quote(value_), ": ", obstacle));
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
