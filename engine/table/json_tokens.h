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
  enum class Kind : std::uint8_t { scalar, opening, closing, separator, end };
  Kind kind() const {
    static constexpr auto kinds = [] {
      std::array<Kind, 256> table{Kind::end};
      table['{'] = table['['] = Kind::opening;
      table['}'] = table[']'] = Kind::closing;
      table[','] = table[':'] = Kind::separator;
      return table;
    }();
    return kinds[static_cast<unsigned char>(peek())];
  }
  bool take(char token) { return peek() == token && (++next, true); }

  // Steps past a value, or returns false if there is none. Of an array or object it checks only
  // that the brackets add up.
  [[gnu::always_inline]] bool skip_value() {
    if (kind() == Kind::scalar) return ++next, true;
    if (kind() != Kind::opening) return false;
    for (int depth = 0; kind() != Kind::end;) {
      depth += (kind() == Kind::opening) - (kind() == Kind::closing);
      ++next;
      if (depth == 0) return true;
    }
    return false;
  }
  // The same, but returns the value as it is written, or else nothing.
  [[gnu::always_inline]] std::string_view take_value() {
    const char* const start = position();
    return skip_value() ? since(start) : std::string_view();
  }

  // From `start` to the end of the last token taken.
  std::string_view since(const char* start) const {
    const char* end = position();
    while (static_cast<unsigned char>(end[-1]) <= ' ' && end - 1 > start) --end;
    return {start, end};
  }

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
