// A worker's unsorted records.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

#include "record/framing.h"
#include "runtime/memory.h"

namespace mrlocal::detail {

// Some KiB of records from one chunk, end to end. Segments are the unit in which a pile is put back
// into input order, and their first records are a sample of it.
struct Segment {
  std::shared_ptr<const Buffer> block;
  std::string_view records;
  std::pair<Place, std::size_t> order;  // Its chunk's place, and its number in its pile.
};

class alignas(64) Pile {
 public:
  explicit Pile(Memory& memory) : arena_(memory) {}

  // Records appended from now on come from this chunk.
  void set_place(Place place);
  Place place() const { return place_; }

  // Returns where to write a record of at most `size` bytes. It stays there until `take`.
  char* room(std::size_t size) {
    if (size > static_cast<std::size_t>(segment_limit_ - next_)) [[unlikely]] {
      start_segment(size);
    }
    return next_;
  }
  void commit(char* end) {
    __builtin_prefetch(end + 512, 1);
    next_ = end;
    ++records_;
  }

  std::size_t bytes() const { return sealed_bytes_ + static_cast<std::size_t>(next_ - segment_); }
  std::uint64_t records() const { return records_; }

  // Empties the pile. The segments are in the order of writing.
  std::vector<Segment> take();

 private:
  void seal_segment();
  void start_segment(std::size_t size);

  char* next_ = nullptr;
  char* segment_limit_ = nullptr;
  char* segment_ = nullptr;
  std::uint64_t records_ = 0;
  Place place_ = 0;
  Arena arena_;
  std::vector<Segment> segments_;
  std::size_t sealed_bytes_ = 0;
  std::minstd_rand jitter_;
};

}  // namespace mrlocal::detail
