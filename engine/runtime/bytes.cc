#include "mrlocal/detail/bytes.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/pages.h"
#include "runtime/system.h"
#include "runtime/units.h"

namespace mrlocal::detail {

void ByteBuffer::grow(std::size_t more) {
  constexpr std::size_t smallest = 64;
  constexpr std::size_t large = 64 * kib;
  const std::size_t used = size();
  const std::size_t capacity = std::max({used + more + 1, 2 * (used + spare()), smallest});
  const auto reallocate = [&] {
    void* const grown = std::realloc(begin_, capacity + padding);
    if (grown == nullptr) return -1;
    begin_ = static_cast<char*>(grown);
    return 0;
  };
  if ((capacity < large ? reallocate() : sys::call("allocate", reallocate)) == -1) {
    sys::fail_to_allocate(capacity);
  }
  if (capacity > 32 * mib) prefer_huge_pages(begin_, capacity + padding);
  end_ = begin_ + used;
  limit_ = begin_ + capacity;
}

}  // namespace mrlocal::detail
