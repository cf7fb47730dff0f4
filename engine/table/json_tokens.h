// The tokens of some JSON lines, as simdjson's first stage finds them. Its own ways of walking them
// take several times as long as the finding, for a few members of many short lines. For one thread.

#pragma once

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrlocal/detail/bytes.h"

namespace mrlocal::detail {

// Steps through the tokens of one line. Past its end, each token is a NUL.
struct JsonCursor {
  const char* position() const { return std::min(text + *next, line_end); }
  char peek() const { return text + *next < line_end ? text[*next] : '\0'; }
  bool take(char token) { return peek() == token && (++next, true); }

  // Steps past a value, and returns it as it is written. Of an array or object it checks only that
  // the brackets add up. Empty if there is none.
  [[gnu::always_inline]] std::string_view take_value() {
    const char* const start = position();
    if (!is_punctuation[static_cast<unsigned char>(peek())]) return ++next, since(start);
    for (std::ptrdiff_t depth = 0;;) {
      const char token = peek();
      const bool opens = (token | 0x20) == '{';  // Or [.
      const bool closes = (token | 0x20) == '}';
      depth += opens - closes;
      if (token == '\0' || depth < 0 || (depth == 0 && (token == ',' || token == ':'))) return {};
      ++next;
      if (depth == 0) return since(start);
    }
  }
  // From `start` to the end of the last token taken.
  std::string_view since(const char* start) const {
    const char* end = position();
    while (static_cast<unsigned char>(end[-1]) <= ' ' && end - 1 > start) --end;
    return {start, end};
  }

  static constexpr auto is_punctuation = [] {
    std::array<bool, 256> table{true};  // NUL too.
    for (const char c : std::string_view("{}[],:")) table[static_cast<unsigned char>(c)] = true;
    return table;
  }();

  const char* text;
  const std::uint32_t* next;
  const char* line_end;
};

// It takes several times the size of its text.
class JsonTokens {
 public:
  // Fails if the text is not UTF-8, or has a string that does not end on its line.
  simdjson::error_code find(std::string_view text);
  // REQUIRES: the line, or piece of one, is in that text, and starts no earlier than any that was
  // asked for before.
  JsonCursor cursor(std::string_view line) {
    while (text_ + *next_ < line.data()) ++next_;
    return {text_, next_, line.data() + line.size()};
  }
  // Saves `cursor` from passing over the tokens that this one has taken.
  void resume_at(const JsonCursor& cursor) { next_ = cursor.next; }

  // The text of a string token, which lasts until the next call; or null if it has a bad escape.
  // Half of a surrogate pair, as at the end of a string that was cut short, becomes U+FFFD.
  std::string_view unescape(std::string_view token);

 private:
  simdjson::dom::parser finder_;
  const char* text_ = nullptr;
  const std::uint32_t* next_ = nullptr;
  simdjson::ondemand::parser strings_;
  ByteBuffer copy_;
};

}  // namespace mrlocal::detail
