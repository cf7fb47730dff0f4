// The face of the SIMD scanners. They find positions, and inline loops hand them to user code.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mrlocal::detail {

// The most text that one call scans: little enough for its positions to stay in the L1 cache.
inline constexpr std::size_t scan_window = 2048;

// Has room for a position per byte, and for the whole vectors that the scanners store.
using Positions = std::array<std::uint32_t, scan_window + 64>;

// Finds where words start and end in `window`, given whether one is open before it.
std::size_t find_word_edges(std::string_view window, bool in_word, Positions& edges);

// Finds every byte that is one of `wanted`.
std::size_t find_bytes(std::string_view window, std::string_view wanted, Positions& found);

}  // namespace mrlocal::detail
