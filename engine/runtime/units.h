// Sizes, and rounding them.

#pragma once

#include <cstddef>

namespace mrlocal::detail {

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t kib = std::size_t{1} << 10;
inline constexpr std::size_t mib = std::size_t{1} << 20;

constexpr std::size_t divide_up(std::size_t size, std::size_t unit) {
  return size / unit + (size % unit != 0);
}
constexpr std::size_t round_up(std::size_t size, std::size_t unit) {
  return divide_up(size, unit) * unit;
}

}  // namespace mrlocal::detail
