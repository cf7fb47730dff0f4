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

#include "table/batch_builder.h"
#include "table/json_text.h"
#include "table/table_file.h"

namespace mrlocal::detail {

class JsonShape {
 public:
  using Member = JsonPaths::Member;

  // All lines are in `block`. None of them matches if it has bad text, or unless they `may_match`.
  JsonShape(std::string_view block, bool may_match)
      : bitmaps_(block),
        padded_(block),
        credit_(may_match && text_.mark(block, *bitmaps_) ? 8 : 0) {}

  // These learn a line's shape as it is parsed. It counts only after `finish`, and not after
  // `give_up`. The `member` of a value that is not wanted is null.
  void start(std::string_view line) {
    steps_.clear();
    is_known_ = false;
    is_learning_ = --credit_ > 0;
    gap_ = line.data();
  }
  void add_value(std::string_view value, const Member* member, std::size_t depth) {
    if (is_learning_) steps_.push_back({{gap_, value.data()}, member, depth});
    gap_ = value.data() + value.size();
  }
  void give_up() { is_learning_ = false; }
  void finish(std::string_view line) {
    add_value(line.substr(line.size()), nullptr, 0);
    is_known_ = is_learning_;
    for (Step& step : steps_)
      std::memset(step.masks.data(), 0xFF, std::min(step.gap.size(), sizeof step.masks));
  }
  // Whether so many lines have failed to match that no more will be tried.
  bool has_given_up() const { return credit_ <= 0; }

  // Calls `take(member, value, depth)` on the line's wanted values. Returns false, perhaps after
  // some calls, if the line has another shape or `take` does.
  [[gnu::always_inline]] bool match(std::string_view line, auto take) {
    if (!is_known_ || !padded_.pads(line)) return false;
    const JsonText text = text_;  // A local stays in registers.
    const char* next = line.data();
    const char* const end = next + line.size();
    for (const Step *step = steps_.data(), *last = &steps_.back();; ++step) {
      if (!starts_with({next, end}, *step)) return false;
      const char* const value = next + step->gap.size();
      if (step == last) {
        credit_ += value == end;
        return value == end;
      }
      next = value < end ? text.end_of_value(value) : nullptr;
      if (next == nullptr) return false;
      if (step->member != nullptr && !take(*step->member, {value, next}, step->depth)) return false;
    }
  }

 private:
  // The text before a value, or after the last.
  struct Step {
    std::string_view gap;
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

  Reused<JsonText::Bitmaps> bitmaps_;
  JsonText text_;
  StableText padded_;
  std::vector<Step> steps_;
  const char* gap_ = nullptr;  // Where the text after the last value starts.
  bool is_learning_ = false;
  bool is_known_ = false;
  int credit_;  // Runs out in a block whose lines mostly differ.
};

}  // namespace mrlocal::detail
