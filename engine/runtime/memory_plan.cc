#include "runtime/memory_plan.h"

#include <algorithm>

#include "mrlocal/detail/record.h"
#include "runtime/pages.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

// A record is copied as it is read, buffered, sorted, merged and written.
constexpr std::size_t copies_of_a_record = 8;
// What fits in a core's L2 cache beside the sort's entries.
constexpr std::size_t cached = 512 * kib;

// Every worker's table learns the same keys. Among few workers that is cheaper than passing keys
// on, and one of two may take 256 MiB. Many share 64 MiB, which keeps memory from growing with
// them.
std::size_t table_size(std::size_t workers) {
  const std::size_t for_all = std::max(1024 * mib / workers, 64 * mib);
  return std::clamp(for_all / workers, mib, 256 * mib);
}

}  // namespace

std::size_t MemoryPlan::most_workers(std::size_t budget) { return budget / (8 * mib); }

MemoryPlan::MemoryPlan(std::size_t budget_bytes, std::size_t worker_count)
    : budget(budget_bytes),
      workers(worker_count),
      share(budget / workers),

      program(std::min(budget / 8, 8 * mib)),
      data(budget / 4 * 3 - program),
      result(budget / 4),
      run_index(budget / 20),
      merge_input(budget / 4),
      merge_output(budget / 8),
      parked_output(std::min(budget / 16, workers * 8 * mib)),
      compression(budget / 16),
      read_input(std::min(budget / 128, workers * 256 * kib)),
      split_list(budget / 4),

      extent((share >= 32 * huge_page ? huge_page : 256 * kib) - padding),
      short_table(std::min(share / 4, table_size(workers))),
      long_table(short_table / 2),
      state_table(share / 4),
      state_batch(share / 32),
      dense_array(share / 5),
      outbox(std::min(share / 32, cached)),
      inbox(share / 64),
      partition_table(share / 4),
      kept_views(share / 16),
      smallest_spill(share / 16),

      chunk(std::min(share / 32, std::clamp(64 * mib / workers, mib, 4 * mib))),
      sort_range(std::min(share / 64, cached)),
      usual_block(std::min(share / 512, 128 * kib)),
      largest_block(share / 32),
      output_segment(std::min(share / 16, 64 * mib)),

      large_record(share / copies_of_a_record),
      record_limit(std::min(budget / copies_of_a_record, Record::max_size)),
      state_limit(budget / 2) {}

std::size_t MemoryPlan::workers_for_records_of(std::size_t size) const {
  return std::clamp<std::size_t>(budget / copies_of_a_record / (size + 1), 1, workers);
}

}  // namespace mrlocal::detail
