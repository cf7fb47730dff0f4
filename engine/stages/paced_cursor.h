// Hands a reducer its records a portion at a time, and ends early, between two groups, if they
// prove so costly that idle workers should take some. For one thread.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "record/record_layout.h"
#include "runtime/pace.h"

namespace mrlocal::detail {

class PacedCursor final : public Cursor {
 public:
  using Entries = std::span<const Entry>;

  // Unless the records are `divisible`, it only stops a job that has failed, even inside a huge
  // group.
  PacedCursor(Cursor& cursor, bool divisible, const RecordLayout& layout, JobContext& context)
      : cursor_(cursor), layout_(layout), pace_(context, divisible) {}

  Entries next() override;
  bool records_stay() const override { return cursor_.records_stay(); }

  // How many entries `next` has returned and `take_shares` has taken.
  std::size_t offset() const { return offset_; }

  // Call after `next` has returned nothing. If it stopped early, returns spans of whole groups for
  // other workers. They last until `next` is called again, which resumes after them.
  std::vector<Entries> take_shares();
  // Whether nothing comes after those.
  bool is_exhausted() const override { return rest_.empty() && cursor_.is_exhausted(); }

 private:
  void plan_shares();

  Cursor& cursor_;
  const RecordLayout& layout_;
  Pace pace_;
  Entries rest_;  // Of the inner cursor's batch.
  std::size_t offset_ = 0;
  std::size_t last_portion_ = 0;
  bool has_tried_ = false;  // To share this batch.
  std::vector<Entries> shares_;
};

}  // namespace mrlocal::detail
