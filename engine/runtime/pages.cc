#include "runtime/pages.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cassert>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "mrlocal/detail/bytes.h"
#include "runtime/poison.h"
#include "runtime/system.h"

namespace mrlocal::detail {
namespace {

constexpr std::size_t largest_page = 64 * kib;

// Large buffers are mappings of their own, so that freeing one lowers the resident size.
bool is_mapped(std::size_t size) { return size + padding >= 128 * kib; }

// `length` is a whole number of pages. Huge ones spare a large buffer most of its TLB misses.
char* map_pages(std::size_t length, bool huge) {
  const std::size_t slack = huge ? huge_page : 0;  // For alignment.
  void* mapping = MAP_FAILED;
  const auto map = [&] {
    mapping =
        ::mmap(nullptr, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return mapping == MAP_FAILED ? -1 : 0;
  };
  if (sys::call("allocate", map) == -1) sys::fail_to_allocate(length);
  char* start = static_cast<char*>(mapping);
  if (!huge) return start;
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::size_t lead = round_up(address, huge_page) - address;
  if (lead > 0) ::munmap(start, lead);
  start += lead;
  ::munmap(start + length, slack - lead);
  ::madvise(start, length, MADV_HUGEPAGE);
  return start;
}

void unmap_pages(char* start, std::size_t length) {
  ASAN_UNPOISON_MEMORY_REGION(start, length);
  if (length > 0) ::munmap(start, length);
}

// Clearing a huge page takes about 0.1 ms. It takes many times as long if the kernel must first
// compact memory, or if a virtual machine must get the page back from its host. Small pages are
// then the cheaper ones, and are used for a while.
class HugePageCost {
 public:
  bool is_high() const { return Clock::now() < high_until_.load(); }

  // Faults in the huge page at `start`, and times that.
  void touch(char* start) {
    const auto before = processor_time();
    *static_cast<volatile char*>(start) = 0;
    // A few slow ones among fast ones are no reason to give up. Threads may lose each other's
    // updates.
    const auto excess = std::max(excess_.load() + (processor_time() - before) - small_pages, {});
    excess_ = excess > patience ? patience / 2 : excess;
    if (excess > patience) high_until_ = Clock::now() + lasting;
  }

 private:
  using Clock = std::chrono::steady_clock;
  // About what as many small pages cost, with the TLB misses that follow.
  static constexpr std::chrono::microseconds small_pages{1000};
  static constexpr std::chrono::nanoseconds patience = std::chrono::milliseconds(8);
  static constexpr std::chrono::seconds lasting{1};

  // Of this thread, so that waiting for a core does not count.
  static std::chrono::nanoseconds processor_time() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  std::atomic<std::chrono::nanoseconds> excess_{};  // What recent huge pages cost beyond that.
  std::atomic<Clock::time_point> high_until_;
};
constinit HugePageCost huge_page_cost;

// A table is read before it is written, which would map the shared zero page first, and then
// interrupt every core to replace it. For small pages one call is cheaper than many faults.
char* fault_in(char* start, std::size_t size, bool huge) {
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which kernels before 5.14 refuse.
  std::size_t done = 0;
  for (; huge && done < size && !huge_page_cost.is_high(); done += huge_page)
    huge_page_cost.touch(start + done);
  if (huge && done < size) ::madvise(start + done, size - done, MADV_NOHUGEPAGE);
  if (done < size) ::madvise(start + done, size - done, populate_write);
  for (std::size_t i = 0; i < size; i += 4 * kib) start[i] = 0;
  return start;
}

}  // namespace

bool comes_zeroed(std::size_t size) { return is_mapped(size); }

char* obtain(std::size_t size) {
  const std::size_t padded = size + padding;
  if (is_mapped(size)) {
    const std::size_t length = round_up(padded, largest_page);
    char* const start = map_pages(length, length >= huge_page);
    ASAN_POISON_MEMORY_REGION(start + padded, length - padded);
    return fault_in(start, padded, length >= huge_page);
  }
  char* data = nullptr;
  const auto ask = [&] {
    return (data = static_cast<char*>(std::malloc(padded))) != nullptr ? 0 : -1;
  };
  if (sys::call("allocate", ask) == -1) sys::fail_to_allocate(size);
  return data;
}

void give_back(char* data, std::size_t size) {
  is_mapped(size) ? unmap_pages(data, round_up(size + padding, largest_page)) : std::free(data);
}

void trim_heap() { ::malloc_trim(0); }

void prefer_huge_pages(char* data, std::size_t size) {
  // Advice on a part of the mapping would split it, and realloc could then no longer move it.
  const std::size_t lead =
      reinterpret_cast<std::uintptr_t>(data) % static_cast<std::size_t>(::getpagesize());
  ::madvise(data - lead, lead + size, MADV_HUGEPAGE);
}

ExtentPool::ExtentPool(std::size_t size) : stride_(size + padding) {
  assert(std::has_single_bit(stride_));
}
ExtentPool::~ExtentPool() { stop_recycling(); }

char* ExtentPool::take() {
  constexpr std::size_t most_per_slab = 64;
  std::unique_lock lock(mutex_);
  if (!spare_.empty()) {
    std::ranges::pop_heap(spare_);
    char* const extent = spare_.back();
    spare_.pop_back();
    ASAN_UNPOISON_MEMORY_REGION(extent, stride_);
    return extent;
  }
  if (slab_left_ == 0) {  // Slabs grow with the job, since address space may be limited too.
    const std::size_t size = stride_ * std::clamp<std::size_t>(taken_from_slabs_, 4, most_per_slab);
    slab_is_huge_ = stride_ >= huge_page;
    slab_ = map_pages(size, slab_is_huge_);
    slab_left_ = size;
  }
  if (slab_is_huge_ && huge_page_cost.is_high()) {
    ::madvise(slab_, slab_left_, MADV_NOHUGEPAGE);
    slab_is_huge_ = false;
  }
  const bool is_huge = slab_is_huge_;
  char* const extent = std::exchange(slab_, slab_ + stride_);
  slab_left_ -= stride_;
  ++taken_from_slabs_;
  lock.unlock();
  if (is_huge) huge_page_cost.touch(extent);  // Small pages come as they are first written.
  return extent;
}

void ExtentPool::put_back(char* extent) {
  const std::scoped_lock lock(mutex_);
  if (!recycles_) return unmap_pages(extent, stride_);
  ASAN_POISON_MEMORY_REGION(extent, stride_);
  spare_.push_back(extent);
  std::ranges::push_heap(spare_);
}

std::size_t ExtentPool::spare_bytes() {
  const std::scoped_lock lock(mutex_);
  return spare_.size() * stride_;
}

bool ExtentPool::shrink(std::size_t most_bytes) {
  std::unique_lock lock(mutex_);
  if (spare_.empty()) return false;
  char* const end = spare_.front() + stride_;
  std::size_t length = 0;
  for (; length < most_bytes && !spare_.empty() && spare_.front() + stride_ + length == end;
       length += stride_) {
    std::ranges::pop_heap(spare_);
    spare_.pop_back();
  }
  lock.unlock();
  unmap_pages(end - length, length);
  return true;
}

void ExtentPool::stop_recycling() {
  std::unique_lock lock(mutex_);
  recycles_ = false;
  unmap_pages(slab_, std::exchange(slab_left_, 0));
  lock.unlock();
  while (shrink()) {
  }
}

}  // namespace mrlocal::detail
