// The text between the values of one JSON line: its brackets, names, colons and commas. The next
// line mostly has the very same, and then that needs only to be compared, and not parsed again.
// For one thread.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "table/json_tokens.h"
#include "table/table_file.h"

namespace mrlocal::detail {

class JsonShape {
 public:
  using Member = JsonPaths::Member;

  // All lines are in `block`.
  explicit JsonShape(std::string_view block) : padded_(block) {}

  // These learn a line's shape as it is parsed. It counts only after `finish`, and not after
  // `give_up`. The `member` of a value that is not wanted is null.
  void start(const JsonCursor& cursor) {
    steps_.clear();
    is_known_ = false;
    is_learning_ = credit_ > 0;
    end_value(cursor);
  }
  void add_value(const JsonCursor& cursor, const Member* member, std::size_t depth) {
    if (is_learning_)
      steps_.push_back({{gap_, cursor.position()}, cursor.next - gap_tokens_, member, depth});
  }
  void end_value(const JsonCursor& cursor) { gap_ = cursor.position(), gap_tokens_ = cursor.next; }
  void give_up() { is_learning_ = false; }
  void finish(const JsonCursor& cursor) {
    add_value(cursor, nullptr, 0);
    is_known_ = is_learning_;
    for (Step& step : steps_)
      std::memset(step.masks.data(), 0xFF, std::min(step.gap.size(), sizeof step.masks));
  }

  // Calls `take(member, value, depth)` on the wanted values of the cursor's line. Returns false,
  // perhaps after some calls, if the line has another shape or `take` does.
  [[gnu::always_inline]] bool match(JsonCursor& shared, auto take) {
    JsonCursor cursor = shared;  // A local stays in registers.
    if (!is_known_ || !padded_.pads({cursor.position(), cursor.line_end})) return false;
    --credit_;
    for (const Step *step = steps_.data(), *last = &steps_.back();; ++step) {
      if (!starts_with({cursor.position(), cursor.line_end}, *step)) return false;
      cursor.next += step->tokens;
      if (step == last) break;
      if (step->member == nullptr) {
        if (!cursor.skip_value()) return false;
      } else if (const std::string_view value = cursor.take_value();
                 value.empty() || !take(*step->member, value, step->depth)) {
        return false;
      }
    }
    if (cursor.position() != cursor.line_end) return false;
    credit_ += 2;
    shared.next = cursor.next;
    return true;
  }

 private:
  // The text before a value, or after the last.
  struct Step {
    std::string_view gap;
    std::ptrdiff_t tokens;
    const Member* member;
    std::size_t depth;
    std::array<std::uint64_t, 3> masks = {};  // Of the gap's bytes.
  };

  // A call to memcmp would cost more than comparing a few words. They may run past `text`, but
  // then differ at its line end, which no gap holds. REQUIRES: both are padded.
  static bool starts_with(std::string_view text, const Step& step) {
    const auto difference = [&](std::size_t i) {
      return load<std::uint64_t>(text.data() + i) ^ load<std::uint64_t>(step.gap.data() + i);
    };
    if (step.gap.size() > sizeof step.masks) [[unlikely]] {
      return text.starts_with(step.gap);
    }
    return ((difference(0) & step.masks[0]) | (difference(8) & step.masks[1]) |
            (difference(16) & step.masks[2])) == 0;
  }

  StableText padded_;
  std::vector<Step> steps_;
  const char* gap_ = nullptr;  // Where the text after the last value starts.
  const std::uint32_t* gap_tokens_ = nullptr;
  bool is_learning_ = false;
  bool is_known_ = false;
  int credit_ = 8;  // Runs out in a block whose lines mostly differ.
};

}  // namespace mrlocal::detail
