// Several flat values of one key, stored as the value of one record: room for two or more, and then
// a byte that says for how many of them the room is unused. So a pack is longer than one value.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrlocal/detail/batch.h"

namespace mrlocal::detail {

struct Pack {
  // With its affixes, a pack stays under the 255 bytes that a record's short header allows.
  static constexpr std::size_t most_bytes = 240;

  // Larger values take about as long to move as their records do.
  static constexpr bool suits(ValueLayout values) {
    return values.flat && values.size > 0 && values.size <= 32;
  }

  // How many values of this `size` are in `stored`, which is one value or a pack.
  static std::size_t count(std::string_view stored, std::size_t size) {
    return stored.size() <= size
               ? 1
               : (stored.size() - 1) / size - static_cast<std::uint8_t>(stored.back());
  }

  // Returns the first value of `stored`, and sets `rest` to the others.
  template <class Value>
  [[gnu::always_inline]] static std::string_view split(std::string_view stored,
                                                       std::string_view& rest) {
    if constexpr (suits(ValueLayout::of<Value>())) {
      if (stored.size() > sizeof(Value)) {
        rest = {stored.data() + sizeof(Value), (count(stored, sizeof(Value)) - 1) * sizeof(Value)};
        return {stored.data(), sizeof(Value)};
      }
    }
    return stored;
  }

  // Takes the first value off such a `rest`.
  template <class Value>
  [[gnu::always_inline]] static std::string_view take(std::string_view& rest) {
    rest.remove_prefix(sizeof(Value));
    return {rest.data() - sizeof(Value), sizeof(Value)};
  }
};

}  // namespace mrlocal::detail
