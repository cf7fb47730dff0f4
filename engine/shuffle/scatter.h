// Sorts records in memory, in two steps that each stay inside the cache.
//
// First the records are scattered: sampled keys cut the order into ranges, and each extent's worth
// of records is copied to a new extent, arranged by range. The old extents are freed at once,
// so memory does not double. Then, as a cursor comes to a range, that range's slices of all extents
// are sorted together.
//
// Where ranges that fit the cache would be so many that the slices get tiny, there are two levels:
// the ranges are made larger, and a cursor scatters each once more before it sorts it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "record/record_buffer.h"
#include "record/record_layout.h"
#include "record/sorter.h"
#include "runtime/job_context.h"
#include "shuffle/classifier.h"
#include "shuffle/shuffled.h"

namespace mrlocal::detail {

class Scatter final : public Shuffled {
 public:
  // Scatters the records, with the help of any idle workers. `part_starts` has the least key of
  // each part but the first. The ranges are small enough to keep so many `readers` busy.
  Scatter(std::vector<Fragment> fragments, std::span<const std::string> part_starts,
          std::size_t readers, const RecordLayout& layout, JobContext& context);

  std::size_t bytes() const override { return bytes_; }
  std::span<const ReduceTask> tasks() const override { return ranges_.tasks(); }
  std::unique_ptr<Cursor> open(KeyRanges::ReduceTask task, WorkerState& worker) override;

 private:
  class RangeCursor;

  struct Extent {
    // Each extent starts with another range, and wraps around. Otherwise the slices of one range
    // would all lie at about the same offset in their extents, and so in the same few cache sets.
    std::size_t place_of(std::size_t range) const {
      return range - first + (range < first ? ranges : 0);
    }
    std::string_view slice(std::size_t range) const {
      const auto* const offsets =
          reinterpret_cast<const std::uint32_t*>(index.data()) + place_of(range);
      return {records.data() + offsets[0], records.data() + offsets[1]};
    }

    std::size_t first = 0;
    std::size_t ranges = 0;
    Buffer records;
    Buffer index;  // By place: where each range starts in `records`, and where the last ends.
  };

  // What a worker keeps from one extent or range to the next.
  struct alignas(64) Scratch {
    std::vector<Classified> records;
    std::vector<std::uint32_t> cursors;
    Sorter sorter;
  };

  Extent scatter(std::size_t number, std::span<Fragment> fragments, const Classifier& classifier,
                 Scratch& scratch) const;

  const RecordLayout& layout_;
  JobContext& context_;
  std::size_t bytes_;
  bool has_two_levels_;
  KeyRanges ranges_;
  std::vector<Extent> extents_;
  std::vector<Scratch> scratch_;
};

}  // namespace mrlocal::detail
