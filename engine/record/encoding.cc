#include "mrlocal/detail/encoding.h"

namespace mrlocal::detail {
namespace {
constexpr char terminator = 0;
constexpr char escape = 1;

// A Decimal's first byte is `zero_byte` for 0. For a positive number it is `point_bias` plus the
// place of the point, which is above that.
constexpr int zero_byte = 0x80;
constexpr int point_bias = zero_byte + Decimal::max_places;
static_assert(point_bias + Decimal::max_digits <= 0xFF);

// The lowest set bit, if there is one, is in the word's first terminator or escape.
std::uint64_t find_marks(std::uint64_t word) {
  return (word - 2 * each_byte) & ~word & 0x80 * each_byte;
}

bool needs_no_escapes(std::string_view text) {
  const char* const data = text.data();
  const std::size_t size = text.size();
  const auto both_ends = [&](std::size_t inset) {
    return find_marks(load<std::uint32_t>(data + inset) |
                      std::uint64_t{load<std::uint32_t>(data + size - inset - 4)} << 32);
  };
  if (size < 4) return false;  // The loop that escapes them is as fast as a check.
  // As in `copy_exact`, most words take one path.
  std::uint64_t marks = both_ends(0) | both_ends(std::min<std::size_t>(size, 16) / 8 * 4);
  for (std::size_t i = 4; size > 16 && i + 8 <= size; i += 8)
    marks |= find_marks(load<std::uint64_t>(data + i));
  return marks == 0 && (size <= 16 || both_ends(4) == 0);
}
}  // namespace

char* encode_decimal(char* out, Decimal number) {
  const SignificantDigits significant(number);
  const std::string_view digits = significant.text();
  if (digits.empty()) return encode(out, std::uint8_t{zero_byte});
  const int flip = DecimalAccess::units(number) < 0 ? 0xFF : 0;
  *out++ = static_cast<char>((point_bias + significant.point()) ^ flip);
  // Eight digits at a time: each gains one, and their bytes are squeezed into half-bytes.
  for (std::size_t done = 0; done <= digits.size(); done += 8) {
    const std::size_t count = std::min<std::size_t>(digits.size() - done, 8);
    std::uint64_t halves = load_trimmed({digits.data() + done, count}) & 0x0F * each_byte;
    halves += load_trimmed({"\1\1\1\1\1\1\1\1", count});
    halves = (halves << 4 | halves >> 8) & 0x00FF00FF00FF00FF;
    halves = (halves | halves >> 8) & 0x0000FFFF0000FFFF;
    store(out + done / 2, static_cast<std::uint32_t>(halves | halves >> 16) ^
                              static_cast<std::uint32_t>(flip) * 0x01010101);
  }
  return out + digits.size() / 2 + 1;
}

Decimal Decoder::read_decimal(bool inverted) {
  int flip = inverted ? 0xFF : 0;
  const auto next_byte = [&] { return static_cast<std::uint8_t>(*next_++) ^ flip; };
  const int first = next_byte();
  if (first == zero_byte) return 0;
  const bool negative = first < zero_byte;
  if (negative) flip ^= 0xFF;
  int places = point_bias - (negative ? first ^ 0xFF : first);
  Int128 units = 0;
  const auto append = [&](int half) {
    if (half == 0) return false;
    units = 10 * units + half - 1;
    ++places;
    return true;
  };
  for (int byte = next_byte(); append(byte >> 4) && append(byte & 0xF);) byte = next_byte();
  return exact_decimal(negative ? -units : units, places).value();
}

char* encode_escaped(char* out, std::string_view text) {
  if (needs_no_escapes(text)) [[likely]] {
    out = copy_exact(out, text);
    text = {};
  }
  for (const char c : text) {
    if (c == terminator || c == escape) [[unlikely]] {
      *out++ = escape;
      *out++ = static_cast<char>(c + 1);
    } else {
      *out++ = c;
    }
  }
  *out++ = terminator;
  return out;
}

void sort_by_bytes(std::span<EncodedElement> elements) {
  std::ranges::sort(elements, {}, &EncodedElement::bytes);
}

std::string_view Decoder::read_escaped(bool inverted, ViewKeeper* keeper) {
  const char flip = inverted ? '\xFF' : '\0';
  const char* const start = next_;
  const char* stop = start;
  for (std::size_t plain = 8; !inverted && plain == 8 && end_ - stop >= 8; stop += plain)
    plain = static_cast<std::size_t>(std::countr_zero(find_marks(load<std::uint64_t>(stop)))) / 8;
  while (static_cast<unsigned char>(*stop ^ flip) > escape) ++stop;
  next_ = stop + 1;
  if (!inverted && *stop == terminator) return {start, stop};

  // Room for all that is left, so that a later field does not move this one.
  char* const first = unescaped_.room(static_cast<std::size_t>(end_ - start));
  char* out = first;
  for (next_ = start;;) {
    const auto c = static_cast<char>(*next_++ ^ flip);
    if (c == terminator) break;
    *out++ = c == escape ? static_cast<char>((*next_++ ^ flip) - 1) : c;
  }
  if (keeper != nullptr) return keeper->keep({first, out});
  unescaped_.set_end(out);
  return {first, out};
}

}  // namespace mrlocal::detail
