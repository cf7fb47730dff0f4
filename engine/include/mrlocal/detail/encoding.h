// Turns keys and values into bytes whose memcmp order is their own, and back.
//
//   Number       big-endian, with the sign arranged so that negative numbers come first
//   Decimal      a byte for the sign and the point's place; then half a byte for each digit plus
//                one, and a zero half to end them; all inverted if it is negative
//   String       as it is where nothing follows; else 00 and 01 become 01 01 and 01 02; 00 ends it
//   Descending   the field's bytes, inverted
//   Fields       one after another
//   Choice       a byte that says which alternative it holds, and then that
//   Collection   01 before each element, and 00 at the end; a hashed one is sorted first

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "mrlocal/detail/bytes.h"
#include "mrlocal/detail/record.h"
#include "mrlocal/detail/shape.h"
#include "mrlocal/detail/view_store.h"

namespace mrlocal::detail {

template <Number T>
using Bits =
    std::tuple_element_t<std::bit_width(sizeof(T)) - 1,
                         std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;

// The bits to invert so that a number with this sign sorts as an unsigned integer.
template <Number T>
constexpr Bits<T> order_mask(bool negative) {
  constexpr auto sign = static_cast<Bits<T>>(Bits<T>{1} << (8 * sizeof(T) - 1));
  if constexpr (std::is_enum_v<T>) {
    return order_mask<std::underlying_type_t<T>>(negative);
  } else if constexpr (std::floating_point<T>) {
    return negative ? ~Bits<T>{0} : sign;
  } else {
    return std::is_signed_v<T> ? sign : 0;
  }
}

// A number's bits, with every NaN made the same one.
template <Number T>
Bits<T> bits_of(T value) {
  if constexpr (std::floating_point<T>) {
    if (__builtin_isnan(value)) value = std::numeric_limits<T>::quiet_NaN();
  }
  return std::bit_cast<Bits<T>>(value);
}

// No less than the size of `encode(value)`. `last` says that nothing follows the value.
template <bool last = true, class T>
std::size_t encoded_bound(const T& value) {
  std::size_t bound = 0;
  if constexpr (Number<T>) {
    bound = sizeof(T);
  } else if constexpr (std::same_as<T, Decimal>) {
    bound = 1 + (Decimal::max_digits / 8 + 1) * 4;  // It is written eight digits at a time.
  } else if constexpr (String<T>) {
    bound = last ? value.size() : 2 * value.size() + 1;
  } else if constexpr (Reversed<T>) {
    bound = encoded_bound<false>(value.value);
  } else if constexpr (Fields<T>) {
    for_each_field<field_count<T>>(value, [&](const auto& field, auto index) {
      bound += encoded_bound<(last && index + 1 == field_count<T>)>(field);
    });
  } else if constexpr (Choice<T>) {
    visit_held(value, [&](const auto& held) { bound = encoded_bound<last>(held); });
    ++bound;
  } else {
    for (const typename T::value_type& element : value) bound += 1 + encoded_bound<false>(element);
    ++bound;
  }
  return bound;
}

char* encode_decimal(char* out, Decimal number);
char* encode_escaped(char* out, std::string_view text);

// Writes `value` at `out`, and returns the end.
template <bool last = true, class T>
char* encode(char* out, const T& value);

struct EncodedElement {
  std::string_view bytes;
  const void* element;
};
void sort_by_bytes(std::span<EncodedElement> elements);

// Calls `visit(element)` on each element of an Array or a Collection, in its own order. A hashed
// container has none that lasts from run to run, so its elements come as they would sort as keys.
template <class T>
void for_each_element(const T& all, auto visit) {
  using Element = typename T::value_type;
  if constexpr (!Hashed<T>) {
    for (const Element& element : all) visit(element);
  } else if constexpr (std::integral<Element> && !std::same_as<Element, bool>) {
    std::vector<Element> sorted(all.begin(), all.end());  // They sort faster than their encodings.
    std::sort(sorted.begin(), sorted.end());
    for_each_element(sorted, visit);
  } else {
    ByteBuffer buffer;
    char* next = buffer.room(encoded_bound(all));
    std::vector<EncodedElement> sorted;
    sorted.reserve(all.size());
    for (const Element& element : all) {
      char* const start = std::exchange(next, encode(next, element));
      sorted.push_back({{start, next}, &element});
    }
    sort_by_bytes(sorted);
    for (const EncodedElement& one : sorted) visit(*static_cast<const Element*>(one.element));
  }
}

template <bool last, class T>
char* encode(char* out, const T& value) {
  if constexpr (Number<T>) {
    const Bits<T> bits = bits_of(value);
    store(out, swap_bytes<Bits<T>>(bits ^ order_mask<T>(bits >> (8 * sizeof(T) - 1))));
    out += sizeof(T);
  } else if constexpr (std::same_as<T, Decimal>) {
    out = encode_decimal(out, value);
  } else if constexpr (String<T>) {
    out = last ? copy_exact(out, value) : encode_escaped(out, value);
  } else if constexpr (Reversed<T>) {
    for (char* const end = encode<false>(out, value.value); out != end; ++out) {
      *out = static_cast<char>(~*out);
    }
  } else if constexpr (Fields<T>) {
    for_each_field<field_count<T>>(value, [&](const auto& field, auto index) {
      out = encode<(last && index + 1 == field_count<T>)>(out, field);
    });
  } else if constexpr (Choice<T>) {
    out = encode(out, held_index(value));
    visit_held(value, [&](const auto& held) { out = encode<last>(out, held); });
  } else {
    for_each_element(value, [&](const typename T::value_type& element) {
      if (Collection<T>) *out++ = 1;
      out = encode<false>(out, element);
    });
    if (Collection<T>) *out++ = 0;
  }
  return out;
}

// Reads what `encode` wrote. The views that it hands out point into those bytes, but for strings
// that had to be unescaped. Those go to the keeper if there is one, and else last until the next
// `start`.
class Decoder {
 public:
  explicit Decoder(ViewKeeper* keeper = nullptr) : keeper_(keeper) {}

  void start(std::string_view bytes) {
    next_ = bytes.data();
    end_ = next_ + bytes.size();
    unescaped_.clear();
  }
  const char* position() const { return next_; }

  template <class T>
  T key(std::string_view bytes) {
    T key{};
    start(bytes);
    read(key);
    return key;
  }

  template <class T>
  T value(std::string_view bytes) {
    if constexpr (!Flat<T>) {
      return key<T>(bytes);
    } else if constexpr (flat_size<T> == 0) {
      return {};
    } else if constexpr (flat_size<T> == sizeof(std::uint64_t)) {
      const std::uint64_t word = load_trimmed(bytes);
      return load<T>(&word);
    } else {
      return load<T>(bytes.data());
    }
  }

  template <bool last = true, bool inverted = false, class T>
  void read(T& value) {
    if constexpr (Number<T>) {
      Bits<T> bits = swap_bytes(load<Bits<T>>(next_));
      next_ += sizeof(T);
      if (inverted) bits = static_cast<Bits<T>>(~bits);
      value = std::bit_cast<T, Bits<T>>(bits ^ order_mask<T>(!(bits >> (8 * sizeof(T) - 1))));
    } else if constexpr (std::same_as<T, Decimal>) {
      value = read_decimal(inverted);
    } else if constexpr (String<T>) {
      value = last ? std::string_view(std::exchange(next_, end_), end_)
                   : read_escaped(inverted, HasViews<T> ? keeper_ : nullptr);
    } else if constexpr (Reversed<T>) {
      read<false, !inverted>(value.value);
    } else if constexpr (Fields<T>) {
      for_each_field<field_count<T>>(value, [&](auto& field, auto index) {
        this->read<(last && index + 1 == field_count<T>), inverted>(field);
      });
    } else if constexpr (Choice<T>) {
      emplace_held(value, read_byte<inverted>(),
                   [&](auto& held) { this->read<last, inverted>(held); });
    } else if constexpr (Array<T>) {
      for (auto& element : value) read<false, inverted>(element);
    } else {
      value.clear();
      if constexpr (requires { value.reserve(std::size_t{}); }) {
        const char* const first = next_;
        value.reserve(skip_elements<inverted, T>());
        next_ = first;
      }
      while (read_byte<inverted>() != 0) {
        auto element = blank_element<T>();
        read<false, inverted>(element);
        value.insert(value.end(), std::move(element));
      }
    }
  }

 private:
  // An element that can be assigned to, which a map's own cannot.
  template <class T>
  static auto blank_element() {
    if constexpr (requires { typename T::mapped_type; }) {
      return std::pair<typename T::key_type, typename T::mapped_type>{};
    } else {
      return typename T::value_type{};
    }
  }

  // Moves past a Collection without building it, and returns how many elements it has.
  template <bool inverted, class T>
  std::size_t skip_elements() {
    std::size_t count = 0;
    for (auto blank = blank_element<T>(); read_byte<inverted>() != 0; ++count)
      skip<inverted>(blank);
    return count;
  }

  // Moves past a value of the type of `blank`, which it may overwrite.
  template <bool inverted, class T>
  void skip(T& blank) {
    if constexpr (String<T>) {
      while (read_byte<inverted>() != 0) continue;
    } else if constexpr (Reversed<T>) {
      skip<!inverted>(blank.value);
    } else if constexpr (Fields<T>) {
      for_each_field<field_count<T>>(blank,
                                     [&](auto& field, auto) { this->skip<inverted>(field); });
    } else if constexpr (Choice<T>) {
      emplace_held(blank, read_byte<inverted>(), [&](auto& held) { this->skip<inverted>(held); });
    } else if constexpr (Array<T>) {
      for (auto& element : blank) skip<inverted>(element);
    } else if constexpr (Collection<T>) {
      skip_elements<inverted, T>();
    } else {
      read<false, inverted>(blank);
    }
  }

  template <bool inverted>
  std::uint8_t read_byte() {
    return static_cast<std::uint8_t>(inverted ? ~*next_++ : *next_++);
  }
  Decimal read_decimal(bool inverted);
  std::string_view read_escaped(bool inverted, ViewKeeper* keeper);

  ViewKeeper* keeper_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  ByteBuffer unescaped_;
};

// The hashCode of the Writable that stands for T. Fields are joined as in Java's List.hashCode.
// A Choice hashes as what it holds, and as a NullWritable if that is nothing.
template <class T>
std::uint32_t hadoop_hash(const T& value) {
  std::uint32_t hash = 1;
  if constexpr (std::same_as<T, None> || std::same_as<T, std::monostate>) {
    hash = 0;
  } else if constexpr (std::same_as<T, bool>) {
    hash = value ? 0 : 1;
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    hash = static_cast<std::uint32_t>(value);  // NOLINT(bugprone-signed-char-misuse): as in Java
  } else if constexpr (Number<T>) {
    hash = static_cast<std::uint32_t>(bits_of(value));
  } else if constexpr (std::same_as<T, Decimal>) {
    hash = hash_decimal(value);
  } else if constexpr (String<T>) {
    hash = text_hash(value);
  } else if constexpr (Reversed<T>) {
    hash = hadoop_hash(value.value);
  } else if constexpr (Fields<T>) {
    for_each_field<field_count<T>>(
        value, [&](const auto& field, auto) { hash = 31 * hash + hadoop_hash(field); });
  } else if constexpr (Choice<T>) {
    hash = 0;
    visit_held(value, [&](const auto& held) { hash = hadoop_hash(held); });
  } else {
    for_each_element(value, [&](const typename T::value_type& element) {
      hash = 31 * hash + hadoop_hash(element);
    });
  }
  return hash;
}

}  // namespace mrlocal::detail
