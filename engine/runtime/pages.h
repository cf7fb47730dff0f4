// Padded memory, straight from the system. Nothing here knows of the budget.

#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "runtime/units.h"

namespace mrlocal::detail {

inline constexpr std::size_t huge_page = 2 * mib;

// Throws an Error if there is none. The pages are faulted in.
char* obtain(std::size_t size);
bool comes_zeroed(std::size_t size);
void give_back(char* data, std::size_t size);

// Gives back the free pages that malloc has kept for itself.
void trim_heap();

// For a buffer so large that malloc gave it a mapping of its own.
void prefer_huge_pages(char* data, std::size_t size);

// Hands out extents: pieces of memory of one size, which it cuts from large slabs, since every call
// to the system for memory stops all threads that fault meanwhile. Extents that come back are used
// again, since fresh pages cost more than the work done in them. Thread-safe.
class ExtentPool {
 public:
  // With its padding, `size` is a power of two.
  explicit ExtentPool(std::size_t size);
  ~ExtentPool();

  char* take();  // Unlike `obtain`, it leaves small pages to be faulted in as they are written.
  void put_back(char* extent);

  std::size_t spare_bytes();
  // Gives a few spare extents to the system, or returns false if there are none. That takes a
  // while, so workers may share the task.
  bool shrink(std::size_t most_bytes = 32 * mib);
  // Gives back all spare extents, now and from now on.
  void stop_recycling();

 private:
  const std::size_t stride_;
  std::mutex mutex_;
  std::vector<char*> spare_;  // A heap, so that neighbours leave together.
  bool recycles_ = true;
  char* slab_ = nullptr;  // Its untouched end.
  std::size_t slab_left_ = 0;
  bool slab_is_huge_ = false;
  std::size_t taken_from_slabs_ = 0;
};

}  // namespace mrlocal::detail
