#include "stages/paced_cursor.h"

#include <algorithm>
#include <utility>

namespace mrlocal::detail {

PacedCursor::Entries PacedCursor::next() {
  if (last_portion_ > 0 && shares_.empty() && pace_.should_share(last_portion_, rest_.size()) &&
      !std::exchange(has_tried_, true)) {
    plan_shares();
  }
  if (rest_.empty()) {
    rest_ = cursor_.next();
    has_tried_ = false;
  }
  // The group in hand is finished before the shares.
  last_portion_ = shares_.empty() ? std::min(pace_.portion(), rest_.size())
                                  : static_cast<std::size_t>(shares_[0].data() - rest_.data());
  offset_ += last_portion_;
  return std::exchange(rest_, rest_.subspan(last_portion_)).first(last_portion_);
}

// REQUIRES: the entry before `rest_` is of the same batch.
void PacedCursor::plan_shares() {
  const Entry* const end = rest_.data() + rest_.size();
  const auto next_group = [&](const Entry* entry) {
    for (; entry < end; ++entry) {
      const std::string_view before = Record::at(entry[-1].record).key;
      if (entry->word == 0 && !before.starts_with(layout_.group_of(Record::at(entry->record).key)))
        break;
    }
    return std::min(entry, end);
  };
  const std::size_t size = std::max<std::size_t>(rest_.size() / pace_.shares(), 1);
  for (const Entry* first = next_group(rest_.data()); first != end;) {
    const Entry* const last =
        next_group(first + std::min(size, static_cast<std::size_t>(end - first)));
    // The last group may go on in the next batch.
    if (last != end || cursor_.is_exhausted()) shares_.emplace_back(first, last);
    first = last;
  }
  if (shares_.size() < 2) shares_.clear();
}

std::vector<PacedCursor::Entries> PacedCursor::take_shares() {
  for (const Entries share : shares_) {
    rest_ = rest_.subspan(share.size());
    offset_ += share.size();
  }
  return std::exchange(shares_, {});
}

}  // namespace mrlocal::detail
