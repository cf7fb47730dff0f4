#include "tables/times.h"

#include <algorithm>
#include <initializer_list>

#include "absl/strings/ascii.h"
#include "mrlocal/text.h"

namespace mrlocal::tables {
namespace {

bool is_digit(char c) { return absl::ascii_isdigit(static_cast<unsigned char>(c)); }

// Whether `text` starts as one of the shapes does, in which a # stands for any digit.
bool starts_like(std::string_view text, std::initializer_list<std::string_view> shapes) {
  return std::ranges::any_of(shapes, [&](std::string_view shape) {
    return std::ranges::equal(shape, text.substr(0, shape.size()), [](char wanted, char c) {
      return wanted == '#' ? is_digit(c) : c == wanted;
    });
  });
}

bool starts_with_day_or_month(std::string_view text) {
  return starts_like(text, {"#/#/", "#/##/", "##/#/", "##/##/", "##.##.##", "##-##-##"});
}

bool has_twelve_hours(std::string_view text) {
  return text.ends_with('M') || text.ends_with('m') || text.find("午") != text.npos;
}

// Takes the zone off a time of day, and returns it as "+08:00". Empty if there is none.
std::string_view take_zone(std::string_view& time) {
  const auto starts_zone = [](char c) { return c == 'Z' || c == '+' || c == '-'; };
  const std::string_view zone(std::find_if(std::ranges::find(time, ':'), time.end(), starts_zone),
                              time.end());
  time.remove_suffix(zone.size());
  return zone == "Z" ? "+00:00" : zone;
}

// Takes a number off `text`. After a colon it may have a fraction, as seconds do.
std::string_view take_number(std::string_view& text, bool follows_colon) {
  const auto goes_on = [&](char c) { return is_digit(c) || (c == '.' && follows_colon); };
  const std::string_view number(text.begin(), std::ranges::find_if_not(text, goes_on));
  text.remove_prefix(number.size());
  return number;
}

TimeOrder compare_numbers(std::string_view cell, std::string_view value) {
  constexpr TimeOrder unlike{"both must be spelt alike"};
  if (starts_with_day_or_month(value) || starts_with_day_or_month(cell))
    return {"both must start with the year, as 2024-03-01 does"};
  if (has_twelve_hours(cell) || has_twelve_hours(value)) return {"hours must run from 0 to 23"};
  if (is_iso_date(cell) != is_iso_date(value)) return unlike;
  const std::string_view cell_zone = take_zone(cell), value_zone = take_zone(value);
  if (!cell_zone.empty() && !value_zone.empty() && cell_zone != value_zone)
    return {"both must be in one time zone"};

  const bool is_period = value.find(':') == value.npos;
  TimeOrder result;
  for (bool follows_colon = false; !cell.empty() && !value.empty();) {
    if (is_digit(cell[0]) && is_digit(value[0])) {
      const std::string_view a = take_number(cell, follows_colon);
      const std::string_view b = take_number(value, follows_colon);
      if (result.order == 0 && a != b)
        result.order = parse_number<Decimal>(a) <=> parse_number<Decimal>(b);
    } else if (cell[0] == value[0]) {
      follows_colon = cell[0] == ':';
      cell.remove_prefix(1), value.remove_prefix(1);
    } else {
      return unlike;
    }
  }
  if (result.order != 0) return result;
  const auto is_more = [](std::string_view rest) {
    return rest.find_first_of("123456789") != rest.npos;
  };
  return {{}, is_more(cell) <=> is_more(value), is_period && std::ranges::any_of(cell, is_digit)};
}

}  // namespace

bool is_iso_date(std::string_view text) {
  return starts_like(text, {text.size() == 7 ? "####-##" : "####-##-##"});
}

bool is_time(std::string_view text) {
  return is_iso_date(text) || starts_with_day_or_month(text) ||
         starts_like(text, {"#:##", "##:##"}) ||
         (starts_like(text, {"19", "20"}) &&
          starts_like(text, {"####/#", "####-#", "####.#", "####年"}));
}

bool names_month(std::string_view text) {
  std::string words = " ";
  for (const char c : text) words += absl::ascii_isalpha(static_cast<unsigned char>(c)) ? c : ' ';
  absl::AsciiStrToLower(&words);
  const auto is_there = [&](std::string_view word) {
    return (words + ' ').find(to_text(' ', word, ' ')) != std::string::npos;
  };
  bool found = false;
  for_each_word(
      "january february march april may june july august september october november december",
      [&](std::string_view month) { found |= is_there(month) || is_there(month.substr(0, 3)); });
  return found && std::ranges::any_of(text, is_digit);
}

TimeValue::TimeValue(std::string_view value)
    : value_(value),
      is_plain_iso_(starts_like(value, {"####-##-##"}) && !has_twelve_hours(value) &&
                    take_zone(value).empty()) {}

// Whether the cell has digits where the value has, and its other characters.
bool TimeValue::starts_alike(std::string_view cell) const {
  if (cell.size() < value_.size()) return false;
  bool differs = false;
  for (std::size_t i = 0; i < value_.size(); ++i)
    differs |= is_digit(value_[i]) ? !is_digit(cell[i]) : cell[i] != value_[i];
  return !differs;
}

TimeOrder TimeValue::compare(std::string_view cell) const {
  // For most rows, the bytes decide.
  if (is_plain_iso_ && starts_alike(cell)) {
    const std::string_view rest = cell.substr(value_.size());
    const std::strong_ordering order = cell.substr(0, value_.size()) <=> value_;
    if (rest.empty() || (order != 0 && !is_digit(rest[0]) && !has_twelve_hours(cell)))
      return {{}, order};
  }
  return compare_numbers(cell, value_);
}

}  // namespace mrlocal::tables
