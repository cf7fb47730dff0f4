#include "map/repetition.h"

namespace mrlocal::detail {

void Repetition::sample(std::uint64_t hash) {
  constexpr std::size_t most_samples = 1 << 14;  // Stands for more keys than a table ever holds.
  if (samples_.size() == most_samples) samples_.clear();
  const bool is_new = samples_.insert(hash).second;
  distinct_samples_ += is_new;
  recent_repeats_ += !is_new;
  ++recent_samples_;
}

void Repetition::count(std::size_t records, std::size_t folded) {
  records_ += records;
  folded_ += folded;
  if (records_ < period_) return;

  const auto often = [](std::size_t repeats, std::size_t all) { return 10 * repeats > all; };
  const bool pays = often(folded_, records_) || often(recent_repeats_, recent_samples_);
  // After a period without the tables, they get a short trial.
  period_ = pays || combining_ ? usual_period : trial_period;
  combining_ = pays || !combining_;
  records_ = folded_ = 0;
  recent_samples_ /= 2;
  recent_repeats_ /= 2;
}

}  // namespace mrlocal::detail
