// The face of the SIMD scanners. They find positions, and inline loops hand them to user code.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "mrlocal/detail/bytes.h"

namespace mrlocal::detail {

// The most text that one call scans: little enough for its positions to stay in the L1 cache.
inline constexpr std::size_t scan_window = 2048;

// Has room for a position per byte, and for the whole vectors that the scanners store.
using Positions = std::array<std::uint16_t, scan_window + 64>;

// Finds where words start and end in `window`, given whether one is open before it.
std::size_t find_word_edges(std::string_view window, bool in_word, Positions& edges);

// Finds every byte that is one of `wanted`.
std::size_t find_bytes(std::string_view window, std::string_view wanted, Positions& found);

// While this lives, the thread's scanners know that `text` does not change. They may then load
// whole vectors past the end of a piece of it, where they must otherwise copy the piece first. And
// since a line is too short to repay a call, the words of many lines are found at once.
class ScanScope {
 public:
  explicit ScanScope(std::string_view text);
  ScanScope(const ScanScope&) = delete;
  ~ScanScope() { current = outer_; }

  bool pads(std::string_view piece) const { return text_.pads(piece); }

  // As `for_each_word`. It may return false instead, and do nothing. So it does unless `line` is
  // short, ends at a line end of the text, and comes after the last one that it was given.
  [[gnu::always_inline]] bool for_each_word_of(std::string_view line, auto& visit) {
    if (!is_next(line) && !move_to(line)) return false;
    const char* const window = window_;
    const auto end = static_cast<std::size_t>(line.data() + line.size() - window);
    const std::uint16_t* edge = std::exchange(next_, nullptr);
    for (; edge[0] < end; edge += 2)
      visit(std::string_view(window + edge[0], std::size_t{edge[1]} - edge[0]));
    next_ = edge;
    done_ = end;
    return true;
  }

  static inline constinit thread_local ScanScope* current = nullptr;

 private:
  std::size_t offset_of(std::string_view line) const {
    return reinterpret_cast<std::uintptr_t>(line.data()) -
           reinterpret_cast<std::uintptr_t>(window_);
  }
  static bool ends_line(std::string_view line) {
    const char after = *(line.data() + line.size());
    return after == '\n' || after == '\r';
  }
  // Whether the line is in the window, and its first word, if it has one, is at `next_`.
  bool is_next(std::string_view line) const {
    const std::size_t start = offset_of(line);
    return next_ != nullptr && start >= done_ && start <= next_[0] &&
           start + line.size() < scanned_ && ends_line(line);
  }
  bool move_to(std::string_view line);

  ScanScope* outer_;
  StableText text_;
  const char* window_;
  std::size_t scanned_ = 0;              // The window's size,
  std::size_t done_ = 0;                 // and where the last line ended in it.
  const std::uint16_t* next_ = nullptr;  // Null while a line's words are being visited.
  Positions edges_;                      // Past the last is a position that no window has.
};

}  // namespace mrlocal::detail
