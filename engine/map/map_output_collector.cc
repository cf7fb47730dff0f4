#include "map/map_output_collector.h"

#include <algorithm>
#include <iterator>

#include "mrlocal/detail/pack.h"
#include "mrlocal/error.h"

namespace mrlocal::detail {

MapOutputCollector::MapOutputCollector(MapOutput& output, WorkerState& worker)
    : output_(output),
      worker_(worker),
      context_(*worker.context),
      buffer_(context_.memory()),
      writer_(output.writers_, buffer_, &worker.task) {
  if (const StateType* const type = output.program_.shape().states)
    states_ = std::make_unique<StateStore>(*type, context_.memory());
  if (output.combiners_)
    combiner_ = std::make_unique<Combiner>(output.program_, *output.combiners_, writer_,
                                           states_.get(), worker);
  if (Pack::suits(output.program_.shape().layout) && (states_ || !combiner_))
    packer_ = std::make_unique<ValuePacker>(KeyColumns::random_seed(), states_ != nullptr, writer_,
                                            context_.memory());
}

void MapOutputCollector::begin(Position first) {
  if (!output_.layout().affixes().has_chunk_index) return;
  const ChunkIndex index = output_.chunks_begun_++;
  if (index >= StoredChunkIndex::limit)
    throw Error(Error::Kind::limit, "the input is past the limit of 2^30 chunks; make them larger");
  chunks_.emplace_back(first, index);
  writer_.set_chunk_index(index);
  buffer_.set_position(first);
  if (packer_) packer_->close_packs();
}

void MapOutputCollector::consume(Batch& batch) {
  if (output_.dense_) output_.has_batches_ = true;
  worker_.totals.map_output_records += batch.size;
  states_ && states_->safe_batch() < batch.size ? collect_in_slices(batch) : collect(batch);
}

void MapOutputCollector::collect(Batch& batch) {
  if (!(combiner_ && combiner_->combine(batch)) && !(packer_ && packer_->pack(batch)))
    writer_.append_all(batch, states_ != nullptr);
  if (context_.memory().tight(context_.large_records().reserve())) spill_if_worthwhile();
}

// So that large states can be spilled before one batch has made more than the budget holds.
void MapOutputCollector::collect_in_slices(const Batch& batch) {
  const auto slice = std::make_unique<Batch>(batch.layout);
  for (std::size_t next = 0; next < batch.size; collect(*slice)) {
    const std::size_t end = std::min(next + states_->safe_batch(), batch.size);
    for (slice->size = 0; next < end; ++next) slice->add(batch.record(next, batch.layout));
  }
}

void MapOutputCollector::finish() {
  if (combiner_) combiner_->flush();
  output_.add(buffer_.take(), chunks_, std::move(states_));
}

DenseArray MapOutputCollector::make_dense_array() {
  return output_.dense_ ? output_.dense_->make() : DenseArray();
}

// The largest partition goes along, since a partition has no worker of its own to spill it.
void MapOutputCollector::spill_if_worthwhile() {
  HashPartitions* const partitions = combiner_ ? &output_.combiners_->partitions : nullptr;
  const auto [partition, held] =
      partitions != nullptr ? partitions->largest() : std::pair<std::size_t, std::size_t>();
  if (buffer_.bytes() + held + (states_ ? states_->bytes() : 0) <= context_.plan().smallest_spill)
    return;
  if (combiner_) combiner_->flush();
  if (packer_) packer_->release();
  std::vector<Fragment> fragments = buffer_.take();
  if (held > 0) {
    std::ranges::move(partitions->take(partition, worker_.totals), std::back_inserter(fragments));
    trim_heap();  // Each thread's heap would keep the parcels that it once had, outside the budget.
  }
  output_.spiller_.spill(std::move(fragments), worker_);
  if (states_) states_->clear();
}

}  // namespace mrlocal::detail
