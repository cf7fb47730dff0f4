// Writes keys and values as the text that Hadoop would write.

#pragma once

#include <charconv>
#include <string_view>
#include <type_traits>

#include "mrlocal/detail/bytes.h"
#include "mrlocal/detail/shape.h"

namespace mrlocal::detail {

// Java's Float.toString and Double.toString.
void print_real(ByteBuffer& out, float value);
void print_real(ByteBuffer& out, double value);

template <class T>
void print(ByteBuffer& out, const T& value) {
  if constexpr (!UserType<T> && std::convertible_to<const T&, std::string_view>) {
    out.append(value);
  } else if constexpr (std::same_as<T, bool>) {
    out.append(value ? "true" : "false");
  } else if constexpr (std::same_as<T, char>) {
    out.append({&value, 1});
  } else if constexpr (std::is_enum_v<T>) {
    print(out, static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::integral<T>) {
    constexpr std::size_t longest = 20;
    char* const digits = out.room(longest);
    out.set_end(std::to_chars(digits, digits + longest, value).ptr);
  } else if constexpr (Number<T>) {
    print_real(out, value);
  } else if constexpr (Reversed<T>) {
    print(out, value.value);
  } else if constexpr (Fields<T>) {
    for_each_field<field_count<T>>(value, [&](const auto& field, auto index) {
      if (index != 0) out.append("\t");
      print(out, field);
    });
  } else {
    std::string_view comma;
    for (const typename T::value_type& element : value) {
      out.append(std::exchange(comma, ","));
      print(out, element);
    }
  }
}

}  // namespace mrlocal::detail
