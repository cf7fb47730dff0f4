// The parameter types of `emit`. They take whatever converts without loss, and copy no strings.

#pragma once

#include <concepts>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "mrlocal/detail/shape.h"

namespace mrlocal::detail {

template <class From, class To>
concept Widens = requires(From from) { To{from}; };

// Not constexpr, so a call to it is a compile error that carries its name.
void emit_would_narrow_this_constant();

template <class T>
struct ExactNumber {
  template <Widens<T> From>
  constexpr ExactNumber(From from) : value(from) {}

  // A constant of a wider type will do if it fits, as it does in braces.
  template <class From>
    requires(std::integral<From> && !Widens<From, T>)
  consteval ExactNumber(From only_a_constant_may_narrow_in_emit)
      : value(static_cast<T>(only_a_constant_may_narrow_in_emit)) {
    if (static_cast<long double>(value) != only_a_constant_may_narrow_in_emit) {
      emit_would_narrow_this_constant();
    }
  }

  T value;
};

template <class T>
struct ArgumentFor {
  using Type = const T&;
  static const T& unwrap(const T& value) { return value; }
};
template <class T>
using Argument = typename ArgumentFor<T>::Type;

template <String T>
struct ArgumentFor<T> {
  using Type = std::string_view;
  static std::string_view unwrap(std::string_view value) { return value; }
};

template <class T>
  requires std::is_arithmetic_v<T>
struct ArgumentFor<T> {
  using Type = ExactNumber<T>;
  static T unwrap(Type number) { return number.value; }
};

template <template <class...> class Tuple, class... Parts>
  requires(is_a<Tuple<Parts...>, std::tuple> || is_a<Tuple<Parts...>, std::pair>)
struct ArgumentFor<Tuple<Parts...>> {
  using Unwrapped = Tuple<decltype(ArgumentFor<Parts>::unwrap(std::declval<Argument<Parts>>()))...>;

  struct Type {
    Type(Argument<Parts>... parts) : fields(ArgumentFor<Parts>::unwrap(parts)...) {}
    // Only parts that need no temporary, since it would not outlive this constructor.
    template <class... From>
      requires(((std::is_reference_v<Argument<Parts>>
                     ? std::same_as<std::decay_t<From>, Parts>
                     : Widens<const From&, Parts> || String<Parts> || Fields<Parts>)) &&
               ...)
    Type(const Tuple<From...>& whole) : fields(whole) {}

    Unwrapped fields;
  };
  static Unwrapped unwrap(const Type& argument) { return argument.fields; }
};

}  // namespace mrlocal::detail
