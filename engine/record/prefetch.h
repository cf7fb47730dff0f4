// Fetches stored records from memory ahead of a walk through them. Where a record starts depends on
// the one before, so the CPU cannot run ahead by itself, and would wait for each in turn.

#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "runtime/units.h"

namespace mrlocal::detail {

inline constexpr std::size_t prefetch_distance = 2048;

// Call on each record of a walk. Together, the calls fetch every cache line.
[[gnu::always_inline]] inline void prefetch_past(const char* start, const char* end) {
  __builtin_prefetch(end + prefetch_distance);
  if (static_cast<std::size_t>(end - start) <= cache_line) [[likely]] {
    return;
  }
  for (const char* line = std::max(start + prefetch_distance, end); line < end + prefetch_distance;
       line += cache_line)
    __builtin_prefetch(line);
}

// Call a while before a walk, for what those calls will not reach.
[[gnu::always_inline]] inline void prefetch_start(std::string_view records) {
  for (std::size_t i = 0; i < std::min(records.size(), prefetch_distance); i += cache_line)
    __builtin_prefetch(records.data() + i);
}

}  // namespace mrlocal::detail
