// Finds where a JSON value ends without tokenising its line, from two bits for each byte of a
// block. It passes only values that JsonCursor would pass too. For one thread.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "mrlocal/detail/bytes.h"

namespace mrlocal::detail {

class JsonText {
 public:
  struct Bitmaps {
    // Closing quotes; and outside strings, what no number, `true`, `false` or `null` holds.
    std::vector<std::uint64_t> scalar_ends;
    std::vector<std::uint64_t> brackets;  // Outside strings. Line ends too.
  };

  // Fills in the bitmaps. Returns false if the block is not UTF-8, or has a malformed string.
  bool mark(std::string_view block, Bitmaps& bitmaps);

  // The end of the value at `start`, or null if it is malformed or unusual. Of an array or object
  // it checks only that the brackets add up. REQUIRES: `mark` succeeded, `start` is in no string,
  // and the end of its line is followed by `padding` more bytes of the block.
  [[gnu::always_inline]] const char* end_of_value(const char* start) const {
    if (*start == '"') return next(scalar_ends_, start) + 1;
    if (*start != '[' && *start != '{') {
      const char* const end = next(scalar_ends_, start);
      return end != start && *end != '"' ? end : nullptr;
    }
    for (int depth = 0;;) {
      start = next(brackets_, start);
      if (*start < ' ') return nullptr;
      depth += *start == '[' || *start == '{' ? 1 : -1;
      ++start;
      if (depth == 0) return start;
    }
  }

 private:
  // The first byte from `from` on whose bit is set.
  [[gnu::always_inline]] const char* next(const char* bitmap, const char* from) const {
    for (;; from += 56) {
      const auto offset = static_cast<std::size_t>(from - text_);
      const std::uint64_t bits = load<std::uint64_t>(bitmap + offset / 8) >> offset % 8;
      if (bits != 0) return from + std::countr_zero(bits);
    }
  }

  const char* text_ = nullptr;
  const char* scalar_ends_ = nullptr;
  const char* brackets_ = nullptr;
};

}  // namespace mrlocal::detail
