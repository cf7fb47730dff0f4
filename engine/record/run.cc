#include "record/run.h"

#include "mrlocal/result.h"

namespace mrlocal::detail {

std::uint64_t record_count(const Run& run) { return run.records; }

std::string_view next_frame(const Run& run, std::size_t& frame, ByteBuffer& buffer) {
  return frame < run.frames.size() ? run.frames[frame++].read(buffer) : std::string_view();
}

}  // namespace mrlocal::detail
