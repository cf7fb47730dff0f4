// Finds a number's decimal digits with no branch on how many there are. In a column of numbers
// that varies at random, so a loop would be mispredicted for each.

#pragma once

#include <cstdint>

namespace mrlocal::detail {

inline constexpr std::uint32_t eight_digit_limit = 100'000'000;
// Or this into digits to make them text.
inline constexpr std::uint64_t zero_characters = 0x3030303030303030;

// One digit in each byte, the first in the lowest, with leading zeros. REQUIRES: `number` is below
// `eight_digit_limit`.
inline std::uint64_t eight_digits(std::uint32_t number) {
  // Halves of four digits, then pairs, then digits. Each product and shift divides all at once.
  const std::uint64_t fours = number / 10'000 | std::uint64_t{number % 10'000} << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007F0000007F;
  const std::uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (pairs * 103 >> 10) & 0x000F000F000F000F;
  return tens | (pairs - 10 * tens) << 8;
}

}  // namespace mrlocal::detail
