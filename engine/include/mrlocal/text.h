// Lines, words and numbers as Hadoop reads and writes them.
//
//   mrlocal::for_each_word("to be\tor", [](std::string_view word) { ... });  // to, be, or
//   mrlocal::to_text("mean: ", 1e7);                                         // mean: 1.0E7
//
// For words of any script, n-grams and case folding, see tokenizer.h.

#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "mrlocal/decimal.h"
#include "mrlocal/detail/print.h"
#include "mrlocal/detail/scan.h"

namespace mrlocal {

// What Java's StringTokenizer cuts at.
inline constexpr std::string_view blanks = " \t\n\r\f";

// Calls `visit(word)` on each run of bytes that are not `blanks`.
template <class Visit>
void for_each_word(std::string_view text, Visit visit) {
  if (auto* const scope = detail::ScanScope::current;
      scope != nullptr && scope->for_each_word_of(text, visit))
    return;
  detail::Positions edges;
  const char* open = nullptr;  // The start of a word that an earlier window left unfinished.
  for (std::size_t base = 0; base < text.size(); base += detail::scan_window) {
    const std::string_view window = text.substr(base, detail::scan_window);
    const std::size_t count = detail::find_word_edges(window, open != nullptr, edges);
    const std::uint16_t* edge = edges.data();
    const std::uint16_t* last = edge + count;
    if (open != nullptr) {
      if (edge == last) continue;
      visit(std::string_view(open, window.data() + *edge++));
    }
    open = (last - edge) % 2 != 0 ? window.data() + *--last : nullptr;
    for (; edge != last; edge += 2)
      visit(std::string_view(window.data() + edge[0], std::size_t{edge[1]} - edge[0]));
  }
  if (open != nullptr) visit(std::string_view(open, text.data() + text.size()));
}

// Calls `visit(position)` wherever `text` has one of a few `wanted` bytes, until it returns false.
template <class Visit>
void find_each_of(std::string_view text, std::string_view wanted, Visit visit) {
  detail::Positions found;
  for (std::size_t base = 0; base < text.size(); base += detail::scan_window) {
    const std::size_t count =
        detail::find_bytes(text.substr(base, detail::scan_window), wanted, found);
    for (std::size_t i = 0; i < count; ++i) {
      if (!visit(base + found[i])) return;
    }
  }
}

// Calls `visit(line)` on each line, without its LF, CRLF or CR. The last line needs no line end.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  std::size_t start = 0;
  find_each_of(text, "\n\r", [&](std::size_t end) {
    const bool ends_crlf = end == start && end > 0 && text[end] == '\n' && text[end - 1] == '\r';
    if (!ends_crlf) visit(std::string_view(text.data() + start, end - start));
    start = end + 1;
    return true;
  });
  if (start < text.size()) visit(text.substr(start));
}

// The length of the longest prefix of `text` that is all ASCII.
std::size_t ascii_prefix(std::string_view text);

// Appends the text of strings, and of anything else in types.h.
template <class... Parts>
void append_text(std::string& text, const Parts&... parts) {
  char* end = detail::extend(text, (std::size_t{0} + ... + detail::printed_bound(parts)));
  ((end = detail::print(end, parts)), ...);
  text.resize(static_cast<std::size_t>(end - text.data()));
}

// The same, as a string of its own.
template <class... Parts>
std::string to_text(const Parts&... parts) {
  std::string text;
  append_text(text, parts...);
  return text;
}

// The number that is all of `text`, if it is one and fits. A leading + is allowed, as in Java.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// A Decimal may have an exponent, and `blanks` around it: "-12.30", ".5", " 1e-3 ". It is never
// rounded to fit.
template <>
inline std::optional<Decimal> parse_number<Decimal>(std::string_view text) {
  return detail::parse_decimal(text);
}

// `text` without leading and trailing `blanks`.
inline std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

// Where the CSV field whose opening quote is at `open` ends, or npos. Inside it, "" is a quote.
inline std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t quote = text.find('"', open + 1);
  while (quote != std::string_view::npos && text.substr(quote + 1).starts_with('"')) {
    quote = text.find('"', quote + 2);
  }
  return quote;
}

// `text` in quotes, fit for a message: control characters are escaped, and it is cut at `longest`.
std::string quote(std::string_view text, std::size_t longest = 4096);

// "512 B", "1.5 MiB".
std::string size_text(std::size_t bytes);

}  // namespace mrlocal
