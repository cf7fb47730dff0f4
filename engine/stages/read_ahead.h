// Does the costly part of reading a cursor at once, so that one worker can sort or merge while
// another runs the reducer that will take the records. For one thread at a time.

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "mrlocal/detail/sorted_records.h"

namespace mrlocal::detail {

class ReadAhead final : public Cursor {
 public:
  // Reads until it holds about `most_bytes`. Records that do not stay where they are, as in a
  // merge, are copied. `keeps_views` says whether the reducer uses views from one call in the next.
  ReadAhead(std::unique_ptr<Cursor> cursor, std::size_t most_bytes, bool keeps_views)
      : cursor_(std::move(cursor)),
        keeps_views_(keeps_views),
        rest_stays_(cursor_->records_stay()) {
    while (records_.size() + entries_.size() * sizeof(Entry) < most_bytes) {
      if (rest_.empty()) rest_ = cursor_->next();
      is_whole_ = rest_.empty();
      if (is_whole_) break;
      const Entry& entry = entries_.emplace_back(rest_[0]);
      if (!rest_stays_) records_.append_padded({entry.record, Record::at(entry.record).end()});
      rest_ = rest_.subspan(1);
    }
    Entry* entry = entries_.data();
    for_each_record(records_.view(), [&](const char* start, Record) { entry++->record = start; });
    entries_.resize(entries_.size() + lookahead);
    read_ = std::span(entries_).first(entries_.size() - lookahead);
  }

  // Whether it has read all. If not, it still uses the scratch space of the worker that made it.
  bool is_whole() const { return is_whole_; }

  std::span<const Entry> next() override {
    if (!read_.empty()) return std::exchange(read_, {});
    return !rest_.empty() || is_whole() ? std::exchange(rest_, {}) : cursor_->next();
  }
  // The copies last for all of one call of the reducer, which is enough unless it keeps views.
  bool records_stay() const override { return rest_stays_ || (is_whole() && !keeps_views_); }

 private:
  std::unique_ptr<Cursor> cursor_;
  bool keeps_views_;
  bool rest_stays_;
  bool is_whole_ = false;
  ByteBuffer records_;
  std::vector<Entry> entries_;
  std::span<const Entry> read_;
  std::span<const Entry> rest_;  // Of the cursor's batch.
};

}  // namespace mrlocal::detail
