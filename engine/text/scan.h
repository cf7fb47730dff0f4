// The scanners that only the engine uses. The others are in mrlocal/detail/scan.h.

#pragma once

#include <cstdint>
#include <string_view>

#include "mrlocal/detail/bytes.h"
#include "mrlocal/detail/scan.h"
#include "runtime/units.h"

namespace mrlocal::detail {

inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

// Text is surveyed and then mapped in blocks of about this size, which stay in the cache meanwhile.
inline constexpr std::size_t block_size = 64 << 10;

// By default, fetches the next block from memory a line at a time, while this one is being mapped.
[[gnu::always_inline]] inline void prefetch_text(const void* text,
                                                 std::size_t distance = block_size) {
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(text) + distance;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the text, which a prefetch allows
  __builtin_prefetch(reinterpret_cast<const void*>(ahead), 0, 2);
}

struct Survey {
  std::uint64_t line_ends = 0;
  bool has_nul = false;
  bool is_ascii = true;
};
Survey survey(std::string_view text);

// The place after the first of the `wanted` bytes from `from` on, or the size of `text`. CRLF
// counts as one byte.
std::size_t after_next_of(std::string_view text, std::size_t from, std::string_view wanted);

// How much of a file `keeps_lone_cr` looks at.
inline constexpr std::size_t line_end_sample = 64 << 10;
// Whether a CR with no LF after it is text, and no line end, in the file that starts so.
bool keeps_lone_cr(std::string_view start);

}  // namespace mrlocal::detail
