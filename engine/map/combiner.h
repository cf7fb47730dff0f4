// One worker's combiner. It finds the total of each key in a batch, and then has the job fold them
// all.
//
// A table that is full is emptied into the worker's buffer. But where that would only store the
// same keys again, the table stays as it is, with the keys that came first and so are likely the
// commonest, and other keys overflow to the partitions. The tables of a job with states never
// overflow, and combining never pauses, since a value must become a state in any case.

#pragma once

#include <cstddef>
#include <cstdint>

#include "map/combining_policy.h"
#include "map/long_table.h"
#include "map/partitions.h"
#include "map/short_table.h"
#include "map/state_store.h"

namespace mrlocal::detail {

// For one thread at a time.
class Combiner {
 public:
  // What all of a job's combiners share.
  struct Shared {
    Shared(const Program& program, const RecordWriter::Setup& setup, JobContext& context);

    std::uint64_t hash_seed;
    CombiningPolicy::Shared policy;
    HashPartitions partitions;
  };

  // `states` is null unless the job has them.
  Combiner(const Program& program, Shared& shared, RecordWriter& writer, StateStore* states,
           WorkerState& worker);

  // Returns false if it left the batch alone, because combining does not pay.
  bool combine(Batch& batch);
  // Leaves all records in the writer's buffer or in the partitions, and frees the tables.
  void flush();

 private:
  void sample(std::size_t hashes);
  Indices hash_long_keys(const Batch& batch);
  // Returns where the table's new keys are to go: null for the table itself.
  Outbox* make_room(auto& table, Outbox& outbox, auto reserve);
  // Moves the totals that are not null to the front, with their values, and returns their number.
  std::size_t drop_new_keys(Batch& batch);
  void deliver_overflow();

  const Program& program_;
  HashPartitions& partitions_;
  Memory& memory_;
  Totals& totals_;
  KeyColumns keys_;
  CombiningPolicy policy_;
  StateStore* states_;
  RecordWriter& writer_;
  std::size_t passed_ = 0;  // Batches that came while the states were hoarding.
  ShortTable short_table_;
  LongTable long_table_;
  Outbox short_outbox_;
  Outbox long_outbox_;
};

}  // namespace mrlocal::detail
