// The array under an open-addressing table with linear probing, and the rule by which it grows. For
// one thread at a time.

#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "mrlocal/detail/batch.h"
#include "runtime/memory.h"
#include "runtime/units.h"

namespace mrlocal::detail {

// A slot is empty if the word at `mark` in it is zero.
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

  // Some of the used slots. Past `size`, it points to other slots.
  struct List {
    std::array<const char*, Batch::max_size> slots;
    std::size_t size;
  };

  // A collision costs a mispredicted branch, so up to `sparse_bytes` a table that is much used is
  // kept an eighth full.
  struct Limits {
    std::size_t most_bytes;
    std::size_t sparse_bytes = 2 * mib;  // Past a core's L2 cache, a miss costs more than that.
  };

  Slots(std::size_t stride, std::size_t mark, Limits limits, Memory& memory)
      : view_{.stride = stride}, mark_(mark), limits_(limits), memory_(memory) {}

  View view() const { return view_; }
  std::size_t bytes() const { return buffer_.size(); }
  void count_used(std::size_t more) { used_ += more; }
  void list_used(auto visit) const { list_used(buffer_, visit); }

  // Makes room for `more` keys, or returns false if the table is full. To grow, calls
  // `move(list, view)` on all used slots.
  bool reserve(std::size_t more, bool may_grow_large, auto move) {
    const std::size_t needed = used_ + more;
    // Fresh pages are dear, so only a table that is much used grows further than it must.
    const bool is_much_used = (lookups_ += more) >= lookups_per_slot * capacity_;
    const bool is_sparse_enough =
        used_ <= capacity_ / sparse_load || buffer_.size() >= limits_.sparse_bytes || !is_much_used;
    if (needed <= capacity_ / usual_load && is_sparse_enough) return true;

    // Growing moves every key, so a small table grows fourfold.
    const std::size_t leaps_below = is_much_used ? leap * limits_.sparse_bytes : tiny;
    const bool leaps = buffer_.size() < leaps_below && leap * buffer_.size() <= limits_.most_bytes;
    const std::size_t capacity =
        std::max(capacity_ * (leaps ? leap : 2), std::bit_ceil(usual_load * needed));
    const std::size_t bytes = capacity * view_.stride;
    if (bytes > limits_.most_bytes || (capacity > large && !may_grow_large) ||
        memory_.tight(bytes)) {
      if (needed <= capacity_ / 8 * fullest_eighths) return true;
      if (used_ > 0) return false;
    }
    const Buffer old = std::exchange(buffer_, memory_.allocate_zeroed(bytes));
    capacity_ = capacity;
    view_ = {buffer_.data(), buffer_.data() + bytes, view_.stride, 64 - std::countr_zero(capacity)};
    list_used(old, [&](const List& used) { move(used, view_); });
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
  // Slots per key. With linear probing, a new key takes 1.2 probes at the first load, and 2.5 at
  // the second. A table that cannot grow fills to five eighths, where it takes 4.
  static constexpr std::size_t sparse_load = 8;
  static constexpr std::size_t usual_load = 2;
  static constexpr std::size_t fullest_eighths = 5;
  static constexpr std::size_t leap = 4;
  // A table is much used after so many lookups for each slot. From 4 to 64, small jobs took as
  // long.
  static constexpr std::size_t lookups_per_slot = 16;
  static constexpr std::size_t tiny = 256 * kib;  // Its pages cost next to nothing.
  // In slots: enough for a million keys, which is the vocabulary of a language.
  static constexpr std::size_t large = 1 << 21;

  // Whether a slot is used is a coin toss, so they are listed without a branch.
  void list_used(const Buffer& slots, auto visit) const {
    const std::size_t stride = view_.stride;
    const std::size_t mark = mark_;
    List used;
    used.slots.fill(slots.data());
    for (const char *slot = slots.data(), *end = slot + slots.size(); slot != end;) {
      std::size_t count = 0;
      for (; count < used.slots.size() && slot != end; slot += stride) {
        used.slots[count] = slot;
        count += load<std::uint64_t>(slot + mark) != 0;
      }
      used.size = count;
      visit(used);
    }
  }

  View view_;
  std::size_t mark_;
  std::size_t used_ = 0;
  std::size_t lookups_ = 0;  // It outlasts `release`, since the job goes on as it was.
  std::size_t capacity_ = 0;
  Limits limits_;
  Buffer buffer_;
  Memory& memory_;
};

}  // namespace mrlocal::detail
