// Sorts records in memory. Each block of them is rearranged by key range, inside the cache; a range
// is then gathered from all blocks and sorted, inside the cache again. Both steps are parallel, and
// blocks are recycled as they are consumed, so memory does not double.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "record/framing.h"
#include "record/pile.h"
#include "record/sorter.h"
#include "runtime/memory.h"
#include "shuffle/classifier.h"
#include "shuffle/shuffled.h"

namespace mrlocal::detail {

class Scatter final : public Shuffled {
 public:
  Scatter(std::vector<Segment> segments, std::span<const std::string> part_starts,
          const Framing& framing, Memory& memory, std::size_t workers);

  // Every block must be scattered before the first `open`. Different ones may be, at once.
  std::size_t blocks() const { return blocks_.size(); }
  void scatter(std::size_t number, std::size_t worker);

  std::size_t bytes() const override { return bytes_; }
  KeyRanges& ranges() override { return ranges_; }
  std::unique_ptr<Cursor> open(KeyRanges::Stretch stretch, std::size_t worker) override;

 private:
  class StretchCursor;

  struct Block {
    std::string_view slice(std::size_t range) const {
      const auto* const offsets = reinterpret_cast<const std::uint32_t*>(index.data());
      return {records.data() + offsets[range], records.data() + offsets[range + 1]};
    }

    std::span<Segment> sources;
    std::size_t size = 0;
    Buffer records;
    Buffer index;
  };

  struct alignas(64) Scratch {
    std::vector<std::uint32_t> range_of_record;
    std::vector<std::uint32_t> cursors;
    Sorter sorter;
  };

  Memory& memory_;
  std::vector<Segment> segments_;
  std::size_t bytes_;
  KeyRanges ranges_;
  Classifier classifier_;
  std::vector<Block> blocks_;
  std::vector<Scratch> scratch_;
};

}  // namespace mrlocal::detail
