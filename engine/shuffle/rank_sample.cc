#include "shuffle/rank_sample.h"

#include <algorithm>
#include <iterator>

#include "record/key.h"
#include "record/run.h"

namespace mrlocal::detail {

RankSample::RankSample(std::size_t parts)
    : parts_(parts), capacity_(std::clamp<std::size_t>(64 * parts, 4096, 4 * 65536)) {}

void RankSample::add(std::string_view key) {
  key = key.substr(0, longest_marker);
  const std::uint64_t checksum = checksum_of(key);
  if (checksum > bar_) return;
  keys_.try_emplace(checksum, key);
  trim();
}

void RankSample::absorb(RankSample& other) {
  keys_.merge(other.keys_);
  trim();
}

void RankSample::trim() {
  while (keys_.size() > capacity_) {
    keys_.erase(std::prev(keys_.end()));
    bar_ = keys_.rbegin()->first;
  }
}

std::vector<std::string> RankSample::part_starts() const {
  std::vector<std::string_view> sorted;
  sorted.reserve(keys_.size());
  for (const auto& [checksum, key] : keys_) sorted.emplace_back(key);
  std::ranges::sort(sorted);
  std::vector<std::string> starts(parts_ - 1);
  for (std::size_t part = 1; part < parts_ && !sorted.empty(); ++part) {
    starts[part - 1] = sorted[part * sorted.size() / parts_];
  }
  return starts;
}

}  // namespace mrlocal::detail
