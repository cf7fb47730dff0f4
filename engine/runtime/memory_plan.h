// What a job's memory budget is spent on. Every part of it is set aside here.
//
// Most of the budget is for `data`: the buffers that grow with the input, and that are charged to
// the budget as they are allocated (see Memory). The rest is for working buffers, which are not
// charged, since they never grow past the sizes that are planned here.

#pragma once

#include <cstddef>

namespace mrlocal::detail {

struct MemoryPlan {
  // How many workers a budget has room for.
  static std::size_t most_workers(std::size_t budget);

  MemoryPlan(std::size_t budget_bytes, std::size_t worker_count);

  // How many workers have room to handle records of this size at once. At least one.
  std::size_t workers_for_records_of(std::size_t size) const;

  std::size_t budget;
  std::size_t workers;
  std::size_t share;  // One worker's part of the budget.

  // For the whole job.
  std::size_t program;        // Code, stacks and libraries.
  std::size_t data;           // Past this, workers spill.
  std::size_t result;         // Of `data`: what a Result keeps in memory.
  std::size_t run_index;      // Where the blocks of the spilled runs are.
  std::size_t merge_input;    // A block of every run, for each worker that merges.
  std::size_t merge_output;   // What those workers have reduced, until it can be written.
  std::size_t parked_output;  // Finished output that waits for earlier output.
  std::size_t compression;    // Output that is being compressed.
  std::size_t read_input;     // Of a mapped file, what has been read and is still resident.
  std::size_t split_list;     // Outside the budget, as the list of files is, but limited by it.

  // For each worker, of `data`.
  std::size_t extent;           // The unit in which records get memory.
  std::size_t short_table;      // The combiner's table of short keys,
  std::size_t long_table;       // and its index of long ones.
  std::size_t state_table;      // In place of `short_table`, if the job has states.
  std::size_t state_batch;      // The states that one batch may add.
  std::size_t dense_array;      // In place of the tables, if the keys are dense.
  std::size_t outbox;           // One table's records on their way to the partitions.
  std::size_t inbox;            // Those that wait for one partition.
  std::size_t partition_table;  // A table of a partition. A spill frees it.
  std::size_t kept_views;       // See ViewStore.
  std::size_t smallest_spill;   // Less would free little, and make a tiny run.

  // For each worker, besides.
  std::size_t chunk;          // Input in hand. One may be twice as long.
  std::size_t sort_range;     // Records that are sorted at once. The sort takes four times as much.
  std::size_t usual_block;    // Of a run, until `run_index` asks for larger ones,
  std::size_t largest_block;  // and up to this.
  std::size_t output_segment;  // Output that is not yet due to be written.

  std::size_t large_record;  // One past this does not fit in a worker's share, with its copies.
  std::size_t record_limit;  // One past this is refused.
  std::size_t state_limit;   // So is one key's state, past this.
};

}  // namespace mrlocal::detail
