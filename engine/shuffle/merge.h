// Merges sorted runs. Each stretch of keys reads only its own frames, so all merge at once.

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "record/frame.h"
#include "record/framing.h"
#include "shuffle/shuffled.h"

namespace mrlocal::detail {

struct SortedFrame : Frame {
  // Its first key, cut to `longest_marker`, and how much of that names its group.
  std::string first_key;
  std::size_t group_size;
};
using SortedRun = std::vector<SortedFrame>;

class Merge final : public Shuffled {
 public:
  // Equal keys come in the order of their places, and then of the runs. A stretch is about
  // `stretch_size` bytes.
  Merge(std::vector<SortedRun> runs, std::span<const std::string> part_starts,
        const Framing& framing, std::size_t stretch_size);

  std::size_t bytes() const override;
  KeyRanges& ranges() override { return ranges_; }
  std::unique_ptr<Cursor> open(KeyRanges::Stretch stretch, std::size_t worker) override;

  const std::vector<SortedRun>& runs() const { return runs_; }

 private:
  const Framing& framing_;
  std::vector<SortedRun> runs_;
  KeyRanges ranges_;
};

}  // namespace mrlocal::detail
