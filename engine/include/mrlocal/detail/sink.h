// The one protocol for all that takes records: the shuffle, which takes them from map, and the
// output, which takes them from reduce, or from map in a map-only job.
//
// A Sink is the state of the whole job, and a Sink::Local that of one worker:
//
//   make_local               once per worker           in parallel
//   begin, consume..., end   once per chunk or range   in parallel, each worker on its own Local
//   Local::finish            once per worker           in parallel, after the last `end` of all
//   Sink::finish             once                      after those

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "mrlocal/detail/batch.h"
#include "mrlocal/detail/worker_state.h"

namespace mrlocal::detail {

// One worker's totals for keys that are small numbers, by key.
struct DenseArray {
  static constexpr std::size_t alignment = 64;

  char* totals = nullptr;  // Only those of the keys that were seen exist.
  bool* seen = nullptr;
};

class Sink {
 public:
  class Local {
   public:
    virtual ~Local() = default;
    // The batches between these two come from the input from `first` up to `next`, in order. Every
    // `next`, but for the very last, is the `first` of another such call, by whichever worker.
    virtual void begin(Position first) = 0;
    virtual void end(Position next) = 0;
    // It may leave the batch in any state, and must keep no view into it.
    virtual void consume(Batch& batch) = 0;
    virtual void finish() {}
    // An array in which the worker may fold records by itself, in place of passing them on. It is
    // null if the sink takes none. Call once.
    virtual DenseArray make_dense_array() { return {}; }
  };

  virtual ~Sink() = default;
  virtual std::unique_ptr<Local> make_local(WorkerState& worker) = 0;
  virtual void finish() = 0;
};

}  // namespace mrlocal::detail
