#include "runtime/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "mrlocal/detail/bytes.h"
#include "runtime/system.h"

namespace mrlocal::detail {
namespace {

constexpr std::size_t largest_page = 64 * kib;

// Large buffers are mappings of their own, so that freeing one lowers the resident size.
bool is_mapped(std::size_t size) { return size + padding >= 128 * kib; }

char* map_pages(std::size_t size) {
  const std::size_t length = round_up(size, largest_page);
  const std::size_t slack = length >= huge_page ? huge_page : 0;
  void* const mapping =
      ::mmap(nullptr, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  char* start = static_cast<char*>(mapping);
  if (slack > 0) {
    // Huge pages need alignment, and spare a large table most of its TLB misses.
    const auto address = reinterpret_cast<std::uintptr_t>(start);
    const std::size_t lead = round_up(address, huge_page) - address;
    if (lead > 0) ::munmap(start, lead);
    start += lead;
    ::munmap(start + length, slack - lead);
    ::madvise(start, length, MADV_HUGEPAGE);
  }
  // A table is read before it is written, which would map the shared zero page first, and then
  // interrupt every core to replace it. One call is cheaper than many small faults, but keeps other
  // threads from mapping memory meanwhile.
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which kernels before 5.14 refuse.
  if (length < huge_page) ::madvise(start, size, populate_write);
  for (std::size_t i = 0; i < size; i += 4 * kib) start[i] = 0;
  return start;
}

}  // namespace

bool comes_zeroed(std::size_t size) { return is_mapped(size); }

char* obtain(std::size_t size) {
  const std::size_t padded = size + padding;
  char* data = nullptr;
  const auto ask = [&] {
    data = is_mapped(size) ? map_pages(padded) : static_cast<char*>(std::malloc(padded));
    return data != nullptr ? 0 : -1;
  };
  if (sys::call("allocate", ask) == -1) sys::fail_to_allocate(size);
  return data;
}

void give_back(char* data, std::size_t size) {
  if (!is_mapped(size)) {
    std::free(data);
  } else {
    ::munmap(data, round_up(size + padding, largest_page));
  }
}

void prefer_huge_pages(char* data, std::size_t size) {
  // Advice on a part of the mapping would split it, and realloc could then no longer move it.
  const std::size_t lead =
      reinterpret_cast<std::uintptr_t>(data) % static_cast<std::size_t>(::getpagesize());
  ::madvise(data - lead, lead + size, MADV_HUGEPAGE);
}

}  // namespace mrlocal::detail
