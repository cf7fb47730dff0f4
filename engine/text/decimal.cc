#include "mrlocal/decimal.h"

#include <algorithm>
#include <charconv>
#include <ostream>
#include <utility>

#include "mrlocal/error.h"
#include "mrlocal/text.h"

namespace mrlocal {
namespace {

using detail::DecimalAccess;
using detail::Int128;

// Steps on the way to a result may have this many digits. Two such still add up within an Int128.
constexpr int working_digits = 37;

Int128 power_of_ten(std::int64_t exponent) {
  static constexpr auto powers = [] {
    std::array<Int128, working_digits + 1> all{1};
    for (std::size_t i = 1; i < all.size(); ++i) all[i] = 10 * all[i - 1];
    return all;
  }();
  return powers[static_cast<std::size_t>(exponent)];
}

Int128 magnitude(Int128 units) { return units < 0 ? -units : units; }

// Whether `units` has at most this many digits. Zero has none.
bool is_within(Int128 units, std::int64_t digits) {
  return units == 0 || (digits > 0 && magnitude(units) < power_of_ten(digits));
}

// units / 10^places, free of Decimal's limits.
struct Scaled {
  Scaled(Int128 its_units, std::int64_t its_places) : units(its_units), places(its_places) {}
  Scaled(Decimal number) : Scaled(DecimalAccess::units(number), DecimalAccess::places(number)) {}

  void drop_trailing_zeros() {
    if (units == 0) places = 0;
    for (; places > 0 && units % 10 == 0; --places) units /= 10;
  }

  // Appends zeros up to `wanted` places. Returns false if that would pass `working_digits`.
  bool pad_to(std::int64_t wanted) {
    if (wanted <= places) return true;
    if (!is_within(units, working_digits - (wanted - places))) return false;
    if (units != 0) units *= power_of_ten(wanted - places);
    places = wanted;
    return true;
  }

  // Rounds to at most `wanted` places, a half away from zero.
  void round_to(std::int64_t wanted) {
    if (wanted >= places) return;
    const Int128 unit = power_of_ten(std::min<std::int64_t>(places - wanted, working_digits));
    units = (units + (units < 0 ? -unit : unit) / 2) / unit;
    places = wanted;
  }

  bool fits() const {
    return places >= 0 && places <= Decimal::max_places && is_within(units, Decimal::max_digits);
  }

  Int128 units;
  std::int64_t places;
};

bool align(Scaled& a, Scaled& b) { return a.pad_to(b.places) && b.pad_to(a.places); }

[[noreturn]] void overflow(Decimal a, std::string_view operation, Decimal b) {
  throw Error(Error::Kind::job,
              to_text(a, operation, b, " overflows a decimal, which holds ", Decimal::max_digits,
                      " digits and ", Decimal::max_places, " places; round the numbers first"));
}

// `result`, which is that of `a operation b`, as a Decimal.
Decimal checked(Scaled result, Decimal a, std::string_view operation, Decimal b) {
  if (result.fits()) return DecimalAccess::make(result.units, static_cast<int>(result.places));
  const std::optional<Decimal> exact = detail::exact_decimal(result.units, result.places);
  if (!exact) overflow(a, operation, b);
  return *exact;
}

// Divides one of two factors by `prime`. REQUIRES: it divides one of them.
void cancel(Int128& a, Int128& b, int prime) { (a % prime == 0 ? a : b) /= prime; }

// Digits with at most one point among them.
std::optional<Scaled> parse_digits(std::string_view text) {
  const std::size_t point = std::min(text.find('.'), text.size());
  if (text.empty() || text == ".") return std::nullopt;
  Scaled number(0, 0);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == point || text[i] == '0') continue;  // Zeros count only once another digit follows.
    if (text[i] < '0' || text[i] > '9') return std::nullopt;
    const auto place = static_cast<std::int64_t>(i - point) + (i < point ? 1 : 0);
    if (number.units == 0) number.places = place;
    if (!number.pad_to(place)) return std::nullopt;
    number.units += text[i] - '0';
  }
  return number;
}

using PrintBuffer = std::array<char, detail::longest_decimal>;

std::string_view printed(Decimal number, PrintBuffer& buffer) {
  return {buffer.data(), detail::print_decimal(buffer.data(), number)};
}

}  // namespace

Decimal Decimal::add(Decimal a, Decimal b) {
  // The usual case, such as 1 - 0.05, which takes one product of two words and cannot overflow.
  constexpr int widest_gap = 18;
  if (a.places() > b.places()) std::swap(a, b);
  if (const int gap = b.places() - a.places(); a.is_short() && b.is_short() && gap <= widest_gap) {
    const auto factor = static_cast<std::int64_t>(power_of_ten(gap));
    return {Int128{a.short_units()} * factor + b.short_units(), b.places()};
  }
  Scaled left = a, right = b;
  if (!align(left, right)) {
    left.drop_trailing_zeros();
    right.drop_trailing_zeros();
    if (!align(left, right)) overflow(a, " + ", b);
  }
  return checked({left.units + right.units, left.places}, a, " + ", b);
}

Decimal Decimal::multiply(Decimal a, Decimal b) {
  Int128 left = a.units(), right = b.units();
  if (left == 0 || right == 0) return 0;
  int places = a.places() + b.places();
  // A product that is too long may yet end in zeros, each made of a 2 and a 5.
  const auto has_factor = [&](int prime) { return left % prime == 0 || right % prime == 0; };
  for (; magnitude(left) > power_of_ten(working_digits) / magnitude(right); --places) {
    if (!has_factor(2) || !has_factor(5)) overflow(a, " * ", b);
    cancel(left, right, 2);
    cancel(left, right, 5);
  }
  return checked({left * right, places}, a, " * ", b);
}

std::strong_ordering Decimal::compare(Decimal a, Decimal b) {
  Scaled left = a, right = b;
  // One that is too long to pad is the further from zero.
  if (!left.pad_to(right.places)) return left.units <=> 0;
  if (!right.pad_to(left.places)) return 0 <=> right.units;
  return left.units <=> right.units;
}

Decimal Decimal::divided_by(Decimal divisor, int significant_digits) const {
  if (divisor == 0) throw Error(Error::Kind::job, to_text(*this, " cannot be divided by zero"));
  if (significant_digits < 1 || significant_digits > max_digits) {
    throw Error(Error::Kind::usage, to_text("a quotient has from 1 to ", max_digits,
                                            " significant digits, not ", significant_digits));
  }
  // Long division, to one digit more than is wanted.
  Scaled quotient(units() / divisor.units(), places() - divisor.places());
  Int128 rest = units() % divisor.units();
  for (; rest != 0 && is_within(quotient.units, significant_digits); ++quotient.places) {
    quotient.units = 10 * quotient.units + 10 * rest / divisor.units();
    rest = 10 * rest % divisor.units();
  }
  int excess = 0;
  while (!is_within(quotient.units, significant_digits + excess)) ++excess;
  quotient.round_to(quotient.places - excess);
  return checked(quotient, *this, " / ", divisor);
}

Decimal Decimal::rounded(int places) const {
  Scaled number = *this;
  number.round_to(places);
  return checked(number, *this, " rounded to place ", places);
}

Decimal::operator double() const {
  PrintBuffer buffer;
  return *parse_number<double>(printed(*this, buffer));
}

std::ostream& operator<<(std::ostream& stream, Decimal number) {
  PrintBuffer buffer;
  return stream << printed(number, buffer);
}

namespace detail {

std::optional<Decimal> exact_decimal(Int128 units, std::int64_t places) {
  Scaled number(units, places);
  if (!number.fits()) number.drop_trailing_zeros();
  if (!number.pad_to(0) || !number.fits()) return std::nullopt;
  return DecimalAccess::make(number.units, static_cast<int>(number.places));
}

SignificantDigits::SignificantDigits(Decimal number) {
  Int128 units = magnitude(DecimalAccess::units(number));
  for (; units >= eight_digit_limit; units /= eight_digit_limit) {
    first_ -= 8;
    store(&buffer_[first_],
          eight_digits(static_cast<std::uint32_t>(units % eight_digit_limit)) | zero_characters);
  }
  const std::uint64_t digits = eight_digits(static_cast<std::uint32_t>(units));
  store(&buffer_[first_ - 8], digits | zero_characters);
  first_ -= 8 - static_cast<std::size_t>(std::countr_zero(digits)) / 8;
  point_ = static_cast<int>(end_ - first_) - DecimalAccess::places(number);
  for (std::size_t zeros = 8; zeros == 8 && end_ > first_; end_ = std::max(end_ - zeros, first_))
    zeros = static_cast<std::size_t>(
                std::countl_zero(load<std::uint64_t>(&buffer_[end_ - 8]) ^ zero_characters)) /
            8;
}

char* print_decimal(char* out, Decimal number) {
  const SignificantDigits significant(number);
  const std::string_view digits = significant.text();
  if (digits.empty()) return copy_exact(out, "0");
  if (DecimalAccess::units(number) < 0) *out++ = '-';
  if (significant.point() <= 0) {
    return copy_exact(std::fill_n(copy_exact(out, "0."), -significant.point(), '0'), digits);
  }
  // No branch depends on the number's length, which would be mispredicted. The last copy writes 32
  // bytes, however few it keeps.
  static_assert(std::string_view("-.").size() + Decimal::max_digits + 32 <= longest_decimal);
  const auto point = static_cast<std::size_t>(significant.point());
  const std::size_t places = std::max(digits.size(), point) - point;
  out = copy_padded(out, {digits.data(), point});
  *out = '.';
  return copy_padded(out + (places > 0), {digits.data() + point, places});
}

std::uint32_t hash_decimal(Decimal number) {
  PrintBuffer buffer;
  return text_hash(printed(number, buffer));
}

std::optional<Decimal> parse_any_decimal(std::string_view text) {
  text = trim(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t e = text.find_first_of("eE");
  const std::optional<Scaled> number = parse_digits(text.substr(0, e));
  const std::optional<int> exponent =
      e == std::string_view::npos ? 0 : parse_number<int>(text.substr(e + 1));
  if (!number || !exponent) return std::nullopt;
  return exact_decimal(negative ? -number->units : number->units, number->places - *exponent);
}

}  // namespace detail
}  // namespace mrlocal

std::size_t std::hash<mrlocal::Decimal>::operator()(mrlocal::Decimal number) const {
  mrlocal::PrintBuffer buffer;
  return std::hash<std::string_view>()(mrlocal::printed(number, buffer));
}
