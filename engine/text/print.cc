#include "mrlocal/detail/print.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <string>

#include "mrlocal/text.h"

namespace mrlocal {
namespace detail {
namespace {

// Java writes the shortest digits that read back the same, always with a fraction, and with an
// exponent outside [0.001, 10^7).
template <class Real>
char* print_as_java(char* out, Real value) {
  if (std::isnan(value)) return copy_exact(out, "NaN");
  if (std::isinf(value)) return copy_exact(out, value < 0 ? "-Infinity" : "Infinity");
  const bool plain = value == 0 || (std::abs(value) >= Real(1e-3) && std::abs(value) < Real(1e7));
  std::array<char, longest_number> buffer{};
  const std::string_view text(
      buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value,
                                   plain ? std::chars_format::fixed : std::chars_format::scientific)
                         .ptr);
  const std::string_view digits = text.substr(0, text.find('e'));
  out += digits.copy(out, digits.size());
  if (digits.find('.') == std::string_view::npos) out = copy_exact(out, ".0");
  if (plain) return out;
  *out++ = 'E';
  return print(out, *parse_number<int>(text.substr(digits.size() + 1)));
}

}  // namespace

char* extend(std::string& text, std::size_t size) {
  text.resize(text.size() + size);
  return text.data() + text.size() - size;
}

char* print_real(char* out, float value) { return print_as_java(out, value); }
char* print_real(char* out, double value) { return print_as_java(out, value); }

}  // namespace detail

std::string quote(std::string_view text, std::size_t longest) {
  std::size_t kept = std::min(text.size(), longest);
  while (kept > 0 && kept < text.size() && (text[kept] & 0xC0) == 0x80) --kept;  // Mid-character.
  std::string quoted = "'";
  for (const char c : text.substr(0, kept)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte != 0x7F) {
      quoted += c;
    } else if (const std::size_t named = std::string_view("\t\n\r").find(c); named < 3) {
      quoted += {'\\', "tnr"[named]};
    } else {
      quoted += {'\\', 'x', "0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
  }
  return quoted + (kept < text.size() ? "...'" : "'");
}

std::string size_text(std::size_t bytes) {
  constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return to_text(
      size == std::floor(size) ? to_text(std::llround(size)) : to_text(std::round(size * 10) / 10),
      " ", units[unit]);
}

}  // namespace mrlocal
