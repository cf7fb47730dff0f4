// One worker's end of the MapOutput. It takes batches to a buffer of its own, through a combiner if
// the job has one, and decides when that buffer is spilled. For one thread at a time.

#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "map/combiner.h"
#include "map/map_output.h"
#include "map/record_writer.h"
#include "map/value_packer.h"

namespace mrlocal::detail {

class MapOutputCollector final : public Sink::Local {
 public:
  MapOutputCollector(MapOutput& output, WorkerState& worker);

  void begin(Position first) override;
  void end(Position /*next*/) override {}
  void consume(Batch& batch) override;
  void finish() override;
  DenseArray make_dense_array() override;

 private:
  void collect(Batch& batch);
  void collect_in_slices(const Batch& batch);
  void spill_if_worthwhile();

  MapOutput& output_;
  WorkerState& worker_;
  JobContext& context_;
  RecordBuffer buffer_;
  RecordWriter writer_;
  std::unique_ptr<StateStore> states_;
  std::unique_ptr<Combiner> combiner_;  // These two are large, and many jobs need neither.
  std::unique_ptr<ValuePacker> packer_;
  std::vector<MapOutput::Chunk> chunks_;
};

}  // namespace mrlocal::detail
