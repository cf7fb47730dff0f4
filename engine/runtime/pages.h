// Padded memory, straight from the system.

#pragma once

#include <cstddef>

#include "runtime/units.h"

namespace mrlocal::detail {

inline constexpr std::size_t huge_page = 2 * mib;

// Throws an Error if there is none.
char* obtain(std::size_t size);
bool comes_zeroed(std::size_t size);
void give_back(char* data, std::size_t size);

// For a buffer so large that malloc gave it a mapping of its own.
void prefer_huge_pages(char* data, std::size_t size);

}  // namespace mrlocal::detail
