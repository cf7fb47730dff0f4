// Writes keys and values as the text that Hadoop would write.

#pragma once

#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include "mrlocal/detail/bytes.h"
#include "mrlocal/detail/digits.h"
#include "mrlocal/detail/encoding.h"
#include "mrlocal/detail/shape.h"

namespace mrlocal::detail {

template <class T>
concept Text = !UserType<T> && std::convertible_to<const T&, std::string_view>;

inline constexpr std::size_t longest_number = 32;

// No less than the size of what `print` writes.
template <class T>
std::size_t printed_bound(const T& value) {
  std::size_t bound = 0;
  if constexpr (Text<T>) {
    bound = std::string_view(value).size();
  } else if constexpr (Number<T>) {
    bound = longest_number;
  } else if constexpr (std::same_as<T, Decimal>) {
    bound = longest_decimal;
  } else if constexpr (Reversed<T>) {
    bound = printed_bound(value.value);
  } else if constexpr (Fields<T>) {
    for_each_field<field_count<T>>(
        value, [&](const auto& field, auto) { bound += 1 + printed_bound(field); });
  } else if constexpr (Choice<T>) {
    visit_held(value, [&](const auto& held) { bound = printed_bound(held); });
  } else {
    for (const typename T::value_type& element : value) bound += 1 + printed_bound(element);
  }
  return bound;
}

// Makes `text` longer by `size` bytes, and returns the first of them. Where this is inlined, g++ 12
// warns wrongly that what is then written overflows a short string.
char* extend(std::string& text, std::size_t size);

// Java's Float.toString and Double.toString.
char* print_real(char* out, float value);
char* print_real(char* out, double value);

// Writes `value` at `out`, and returns the end.
template <class T>
char* print(char* out, const T& value) {
  if constexpr (Text<T>) {
    out = copy_exact(out, value);
  } else if constexpr (std::same_as<T, bool>) {
    out = copy_exact(out, value ? "true" : "false");
  } else if constexpr (std::is_enum_v<T>) {
    out = print(out, +static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::same_as<T, char>) {
    *out++ = value;
  } else if constexpr (std::integral<T>) {
    if (std::cmp_less(+value, 0) || std::cmp_greater_equal(+value, eight_digit_limit))
      return std::to_chars(out, out + longest_number, value).ptr;
    const std::uint64_t digits = eight_digits(static_cast<std::uint32_t>(value));
    const int zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
    store(out, (digits | zero_characters) >> 8 * zeros);
    out += 8 - zeros;
  } else if constexpr (Number<T>) {
    out = print_real(out, value);
  } else if constexpr (std::same_as<T, Decimal>) {
    out = print_decimal(out, value);
  } else if constexpr (Reversed<T>) {
    out = print(out, value.value);
  } else if constexpr (Fields<T>) {
    for_each_field<field_count<T>>(value, [&](const auto& field, auto index) {
      if (index != 0) *out++ = '\t';
      out = print(out, field);
    });
  } else if constexpr (Choice<T>) {
    visit_held(value, [&](const auto& held) { out = print(out, held); });
  } else {
    bool first = true;
    for_each_element(value, [&](const typename T::value_type& element) {
      if (!std::exchange(first, false)) *out++ = ',';
      out = print(out, element);
    });
  }
  return out;
}

}  // namespace mrlocal::detail
