#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "runtime/memory.h"
#include "runtime/units.h"

namespace mrlocal::detail {

// The array under an open-addressing table with linear probing. An empty slot is all zeros.
class Slots {
 public:
  // A copy of what a probe needs, which the compiler can keep in registers.
  struct View {
    char* home(std::uint64_t hash) const { return first + (hash >> shift) * stride; }
    char* after(char* slot) const { return slot + stride == end ? first : slot + stride; }

    char* first = nullptr;
    char* end = nullptr;
    std::size_t stride = 0;
    int shift = 0;
  };

  Slots(std::size_t stride, std::size_t most_bytes, Memory& memory)
      : view_{.stride = stride}, most_bytes_(most_bytes), memory_(memory) {}

  View view() const { return view_; }
  std::size_t used() const { return used_; }
  void count_used(std::size_t more) { used_ += more; }
  bool outgrew_cache() const { return buffer_.size() > 2 * mib; }

  // Makes room for `more` keys, or returns false if the table must be emptied first. To grow, calls
  // `move(slot, view)` on every old slot.
  bool reserve(std::size_t more, auto move) {
    // A collision costs a mispredicted branch, so the table is kept sparse while that is cheap.
    const std::size_t needed = used_ + more;
    if (needed <= capacity_ / (buffer_.size() < 2 * mib ? 8 : 2)) return true;
    const std::size_t capacity =
        std::max(capacity_ * (buffer_.size() < 8 * mib ? 4 : 2), std::bit_ceil(2 * needed));
    const std::size_t bytes = capacity * view_.stride;
    if (bytes > most_bytes_ || memory_.tight(bytes)) {
      if (needed <= capacity_ / 4 * 3) return true;
      if (used_ > 0) return false;
    }
    const Buffer old = std::exchange(buffer_, memory_.allocate_zeroed(bytes));
    capacity_ = capacity;
    view_ = {buffer_.data(), buffer_.data() + bytes, view_.stride, 64 - std::countr_zero(capacity)};
    const View view = view_;
    for (std::size_t i = 0; i < old.size(); i += view.stride) move(old.data() + i, view);
    return true;
  }

  void clear() {
    if (std::exchange(used_, 0) > 0) std::memset(buffer_.data(), 0, buffer_.size());
  }
  void release() {
    buffer_ = Buffer();
    view_ = {.stride = view_.stride};
    used_ = capacity_ = 0;
  }

 private:
  View view_;
  std::size_t used_ = 0;
  std::size_t capacity_ = 0;
  std::size_t most_bytes_;
  Buffer buffer_;
  Memory& memory_;
};

}  // namespace mrlocal::detail
