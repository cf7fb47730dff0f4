// Turns the cells of a table into numbers.

#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "mrlocal/decimal.h"
#include "mrlocal/detail/bytes.h"
#include "mrlocal/detail/shape.h"
#include "mrlocal/text.h"

namespace mrlocal::detail {

template <class T>
concept PlainCell = String<T> || std::same_as<T, Decimal> || std::floating_point<T> ||
                    (std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>);
template <class T>
concept CellType = PlainCell<T> || (is_a<T, std::optional> && PlainCell<typename T::value_type>);

// Blanks are text, but no number.
template <class T>
[[gnu::always_inline]] inline bool is_empty_cell(std::string_view cell) {
  return cell.empty() ||
         (!String<T> && static_cast<unsigned char>(cell[0]) <= ' ' && trim(cell).empty());
}

// Whether `number` is a T, which is a Decimal or an integer.
template <class T>
bool convert(Decimal number, T& value) {
  if constexpr (std::integral<T>) {
    const Decimal whole = DecimalAccess::places(number) == 0 ? number : number.rounded(0);
    if (whole != number || whole < std::numeric_limits<T>::min() ||
        whole > std::numeric_limits<T>::max()) {
      return false;
    }
    value = static_cast<T>(DecimalAccess::units(whole));
  } else {
    value = number;
  }
  return true;
}

// Reads a number of up to 8 bytes, such as -12.30, with no branch on its shape: those of one column
// differ at random. Returns false for all else. REQUIRES: `cell` is padded.
template <class T>
[[gnu::always_inline]] inline bool parse_short_cell(std::string_view cell, T& value) {
  std::uint64_t word = load<std::uint64_t>(cell.data());
  const bool negative = (word & 0xFF) == '-';
  const std::size_t size = cell.size() - negative;
  if (cell.size() > 8 || size - 1 >= 8) return false;
  // Each digit's value, with the last in the top byte and zeros before the first.
  word = (word >> 8 * negative ^ '0' * each_byte) << (64 - 8 * size);
  // The lowest bit of each byte that is no digit. There may be one such, which is the point.
  const std::uint64_t point = ((word + (0x80 - 10) * each_byte) | word) >> 7 & each_byte;
  int places = 0;
  if constexpr (std::integral<T>) {
    if (point != 0) return false;
  } else {
    const std::uint64_t before = point - (point != 0);
    if (((point & before) | ((word & point * 0xFF) ^ point * ('.' ^ '0'))) != 0) return false;
    if (point >> 56 != 0) return false;
    word = (word & before) << 8 | (word & ~(before | point * 0xFF));
    places = static_cast<int>(point * 0x0706050403020100 >> 56);  // The bytes above the point.
  }
  // Pairs of digits, then fours, then all eight.
  word = (word * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
  word = (word * (std::uint64_t{10'000} << 32 | 1)) >> 32;
  const std::int64_t units = (static_cast<std::int64_t>(word) ^ -negative) + negative;

  if constexpr (std::integral<T>) {
    value = static_cast<T>(units);
    return std::in_range<T>(units);
  } else if constexpr (std::floating_point<T>) {
    static constexpr std::array powers = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    value = static_cast<T>(static_cast<double>(static_cast<std::int64_t>(word)) /
                           powers[static_cast<std::size_t>(places)]);
    if (negative) value = -value;
  } else {
    value = DecimalAccess::make(units, places);
  }
  return true;
}

// The same for 9 to 16 digits.
template <std::integral T>
bool parse_two_short_cells(std::string_view cell, T& value) {
  if (cell.size() <= 8) return false;
  const std::string_view first = cell.substr(0, cell.size() - 8),
                         last = cell.substr(cell.size() - 8);
  std::int64_t high = 0, low = 0;
  if (first[0] == '-' || last[0] == '-' || !parse_short_cell(first, high) ||
      !parse_short_cell(last, low))
    return false;
  const std::int64_t whole = high * 100'000'000 + low;
  value = static_cast<T>(whole);
  return std::in_range<T>(whole);
}

}  // namespace mrlocal::detail
