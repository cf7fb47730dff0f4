// A decimal number that is exact, so that a sum of money is the same in any order of addition.
//
//   const Decimal price = *mrlocal::parse_number<Decimal>("19.90");  // From text.h.
//   mrlocal::to_text(3 * price + 1);                                 // 60.7
//   mrlocal::to_text(price.divided_by(3));                           // 6.63333333333333
//   mrlocal::to_text(price.divided_by(3).rounded(2));                // 6.63
//
// It holds any number under 10^35 in size that has at most 35 significant digits, and at most 70
// places after the point. Arithmetic whose result is not such a number throws an Error. Trailing
// zeros mean nothing: 1.50 and 1.5 are equal, print as 1.5, and are one key.
//
// It takes 16 bytes, and is combined in hash tables as an integer is.

#pragma once

#include <array>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>

namespace mrlocal {
namespace detail {
using Int128 = __int128_t;
struct DecimalAccess;
}  // namespace detail

class Decimal {
 public:
  static constexpr int max_digits = 35;
  static constexpr int max_places = 70;

  constexpr Decimal() = default;
  // Nothing converts from a double, which is seldom exactly the number that was meant.
  template <std::integral Integer>
    requires(sizeof(Integer) <= sizeof(std::int64_t))
  constexpr Decimal(Integer whole) : Decimal(detail::Int128{whole}, 0) {}

  // The nearest double.
  explicit operator double() const;

  // These two round a half away from zero. Division by zero throws an Error.
  Decimal divided_by(Decimal divisor, int significant_digits = 15) const;
  Decimal rounded(int places) const;

  friend Decimal operator+(Decimal a, Decimal b) {
    const std::uint64_t low = a.low() + (b.low() & ~place_mask);
    Decimal sum;
    sum.words_ = Words{low, a.words_[1] + b.words_[1] + (low < a.low() ? 1 : 0)};
    if (a.places() != b.places() || !sum.surely_fits()) [[unlikely]] {
      return add(a, b);
    }
    return sum;
  }
  friend Decimal operator*(Decimal a, Decimal b) {
    const int places = a.places() + b.places();
    if (!a.is_short() || !b.is_short() || places > max_places) return multiply(a, b);
    return {detail::Int128{a.short_units()} * b.short_units(), places};
  }
  friend Decimal operator-(Decimal a, Decimal b) { return a + -b; }
  Decimal operator-() const { return {-units(), places()}; }
  Decimal& operator+=(Decimal other) { return *this = *this + other; }
  Decimal& operator-=(Decimal other) { return *this = *this - other; }
  Decimal& operator*=(Decimal other) { return *this = *this * other; }

  friend std::strong_ordering operator<=>(Decimal a, Decimal b) {
    if (a.places() != b.places()) [[unlikely]] {
      return compare(a, b);
    }
    return a.bits() <=> b.bits();
  }
  // Unlike the above, this has no branch on the numbers, which std::min would mispredict.
  friend bool operator<(Decimal a, Decimal b) {
    if (a.places() != b.places()) [[unlikely]] {
      return compare(a, b) < 0;
    }
    return a.bits() < b.bits();
  }
  friend bool operator>(Decimal a, Decimal b) { return b < a; }
  friend bool operator==(Decimal a, Decimal b) { return std::is_eq(a <=> b); }

  friend std::ostream& operator<<(std::ostream& stream, Decimal number);

 private:
  friend struct detail::DecimalAccess;

  // The number is units / 10^places. The places are the low byte of a 128-bit integer and the units
  // are the rest, so that numbers with equal places add and compare as those integers do.
  static constexpr int place_bits = 8;
  static constexpr std::uint64_t place_mask = 0xFF;

  // `units` is an Int128, or an int64_t, for which the code is much shorter.
  constexpr Decimal(auto units, int places)
      : words_{static_cast<std::uint64_t>(units) << place_bits | static_cast<std::uint8_t>(places),
               static_cast<std::uint64_t>(units >> (64 - place_bits))} {}

  std::uint64_t low() const { return words_[0]; }
  std::int64_t high() const { return static_cast<std::int64_t>(words_[1]); }
  detail::Int128 bits() const { return detail::Int128{high()} << 64 | low(); }
  detail::Int128 units() const { return bits() >> place_bits; }
  int places() const { return static_cast<int>(low() & place_mask); }

  // Whether the units are within 2^116, the largest power of two under 10^max_digits.
  bool surely_fits() const { return (words_[1] + (std::uint64_t{1} << 60)) >> 61 == 0; }
  // Whether they are within 2^55, and so all in the low word.
  bool is_short() const { return high() == short_units() >> 63; }
  std::int64_t short_units() const { return static_cast<std::int64_t>(low()) >> place_bits; }

  // The operators, for any operands.
  static Decimal add(Decimal a, Decimal b);
  static Decimal multiply(Decimal a, Decimal b);
  static std::strong_ordering compare(Decimal a, Decimal b);

  // A vector, so that it is always stored whole. GCC would store an Int128 or two words in halves,
  // and then stall on loading them as one.
  using Words [[gnu::vector_size(16), gnu::aligned(8)]] = std::uint64_t;
  Words words_{};
};

namespace detail {

// The way into a Decimal for parsing, printing and encoding.
struct DecimalAccess {
  // REQUIRES: the units and the places are within Decimal's limits, and the places not negative.
  static Decimal make(auto units, int places) { return {units, places}; }
  static Int128 units(Decimal number) { return number.units(); }
  static int places(Decimal number) { return number.places(); }
};

// units / 10^places, if a Decimal can hold that.
std::optional<Decimal> exact_decimal(Int128 units, std::int64_t places);

// The digits of a number, from the first to the last that is not zero. Zero has none.
class SignificantDigits {
 public:
  explicit SignificantDigits(Decimal number);

  // For 500 it is "5", and the two zeros follow it in memory. 32 bytes may be read past those.
  std::string_view text() const { return {buffer_.data() + first_, buffer_.data() + end_}; }
  // How many of them stand before the point: 2 for 12.5, 3 for 500, and -1 for 0.05.
  int point() const { return point_; }

 private:
  static constexpr std::size_t room = 40;  // Whole words of eight digits.
  std::array<char, room + 32> buffer_;
  std::size_t first_ = room;
  std::size_t end_ = room;
  int point_ = 0;
};

inline constexpr std::size_t longest_decimal = std::string_view("-0.").size() + Decimal::max_places;

// Writes a number with no exponent and no trailing zeros, and returns the end.
char* print_decimal(char* out, Decimal number);
// Hadoop's Text.hashCode of that text.
std::uint32_t hash_decimal(Decimal number);

std::optional<Decimal> parse_any_decimal(std::string_view text);

// Reads the usual form, such as -12.30, by itself, and leaves all else to parse_any_decimal.
inline std::optional<Decimal> parse_decimal(std::string_view text) {
  constexpr std::size_t digits_in_a_word = 18;
  if (text.empty() || text.size() > digits_in_a_word) return parse_any_decimal(text);
  const bool negative = text[0] == '-';
  const char* const first = text.data() + negative;
  const char* const end = text.data() + text.size();
  const char* next = first;
  std::int64_t units = 0;
  const auto read_digits = [&] {
    for (; next != end && *next >= '0' && *next <= '9'; ++next) units = 10 * units + (*next - '0');
  };
  read_digits();
  if (next == first) return parse_any_decimal(text);
  if (next != end && *next == '.') ++next;
  const auto places = static_cast<int>(end - next);
  read_digits();
  if (next != end) return parse_any_decimal(text);
  return DecimalAccess::make(negative ? -units : units, places);
}

}  // namespace detail
}  // namespace mrlocal

template <>
struct std::hash<mrlocal::Decimal> {
  std::size_t operator()(mrlocal::Decimal number) const;
};
