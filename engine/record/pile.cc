#include "record/pile.h"

#include <algorithm>
#include <utility>

#include "runtime/units.h"

namespace mrlocal::detail {

void Pile::set_place(Place place) {
  seal_segment();
  place_ = place;
}

void Pile::seal_segment() {
  if (next_ == segment_) return;
  segments_.push_back({arena_.block(), {segment_, next_}, {place_, segments_.size()}});
  sealed_bytes_ += segments_.back().records.size();
  arena_.set_next(next_);
  segment_ = next_;
}

void Pile::start_segment(std::size_t size) {
  seal_segment();
  // Small while the pile is, so that there are enough to sample. Their sizes vary, or the sample
  // could fall in step with periodic data.
  const std::size_t usual = std::clamp(sealed_bytes_ / 64, 2 * kib, 24 * kib);
  const std::size_t wanted = std::max(size, usual / 2 + jitter_() % usual);
  segment_ = next_ = arena_.room(size);
  segment_limit_ = next_ + std::min(wanted, static_cast<std::size_t>(arena_.end() - next_));
}

std::vector<Segment> Pile::take() {
  seal_segment();
  arena_.release();
  segment_ = next_ = segment_limit_ = nullptr;
  records_ = sealed_bytes_ = 0;
  return std::exchange(segments_, {});
}

}  // namespace mrlocal::detail
