// Copies sorted records into blocks, on their way to a run.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "mrlocal/detail/program.h"

namespace mrlocal::detail {

// Calls `take` with the records, end to end, about `block_size` bytes at a time. If the
// job combines, there is one record per key. Returns how many values they held.
std::uint64_t write_blocks(SortedRecords& records, const Program& program, WorkerState& worker,
                           std::size_t block_size, absl::FunctionRef<void(std::string_view)> take);

}  // namespace mrlocal::detail
