// What a Result holds.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "record/frame.h"

namespace mrlocal::detail {

struct CountedFrame : Frame {
  std::uint64_t records = 0;
};

struct Run {
  std::vector<CountedFrame> frames;
  std::uint64_t records = 0;
  std::shared_ptr<const Memory> memory;  // What the frames in memory are charged to.
};

}  // namespace mrlocal::detail
