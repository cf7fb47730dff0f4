// Chooses where the parts of a total order begin.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mrlocal::detail {

// The distinct keys with the lowest checksums. Unlike a sample by position, it is the same however
// the keys were chunked, combined or spilled, and so the parts are too.
class RankSample {
 public:
  explicit RankSample(std::size_t parts);

  void add(std::string_view key);
  void absorb(RankSample& other);
  // The least key of each part but the first, which leave equally many sampled keys in each.
  std::vector<std::string> part_starts() const;

 private:
  void trim();

  std::size_t parts_;
  std::size_t capacity_;
  std::uint64_t bar_ = ~std::uint64_t{0};
  std::map<std::uint64_t, std::string> keys_;
};

}  // namespace mrlocal::detail
