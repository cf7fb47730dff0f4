#include "map/map_output.h"

#include <algorithm>
#include <iterator>

#include "map/map_output_collector.h"
#include "record/operators.h"
#include "shuffle/scatter.h"

namespace mrlocal::detail {
namespace {

std::unique_ptr<BottomKSample> sample_for(const Options& options) {
  if (!options.total_order || options.reducers == 1) return nullptr;
  return std::make_unique<BottomKSample>(static_cast<std::size_t>(options.reducers));
}

}  // namespace

MapOutput::MapOutput(const Program& program, JobContext& context)
    : program_(program),
      context_(context),
      layout_(program, context.options()),
      key_sample_(sample_for(context.options())),
      writers_{program, layout_, key_sample_.get(), context},
      spiller_(program, layout_, context) {
  if (program.shape().combines)
    combiners_ = std::make_unique<Combiner::Shared>(program, writers_, context);
  if (DenseArrays::suit(program, context.plan())) {
    dense_ = std::make_unique<DenseArrays>(program, context);
  } else {
    ReusablePages::release_spares();  // They would be outside this job's budget.
  }
}

std::unique_ptr<Sink::Local> MapOutput::make_local(WorkerState& worker) {
  return std::make_unique<MapOutputCollector>(*this, worker);
}

void MapOutput::add(std::vector<Fragment> fragments, std::span<const Chunk> chunks,
                    std::unique_ptr<StateStore> states) {
  const std::scoped_lock lock(mutex_);
  buffers_.push_back(std::move(fragments));
  chunks_.insert(chunks_.end(), chunks.begin(), chunks.end());
  if (states) states_.push_back(std::move(states));
}

void MapOutput::release_states() {
  context_.workers().for_each(states_.size(),
                              [&](std::size_t i, WorkerState&) { states_[i].reset(); });
}

std::vector<std::string> MapOutput::part_starts() const {
  if (key_sample_) return key_sample_->part_starts();
  std::vector<std::string> starts;
  for (int part = 1; part < context_.options().reducers; ++part)
    RecordLayout::write_prefix(starts.emplace_back(sizeof(PartNumber), '\0').data(),
                               static_cast<std::size_t>(part));
  return starts;
}

void MapOutput::finish_dense() {
  std::unique_ptr<DenseArrays> dense = std::move(dense_);
  if (context_.options().reducers == 1 && !has_batches_) {
    context_.enter(Phase::shuffle);
    layout_.set_states_encoded();
    sorted_ = std::move(dense);
    return;
  }
  // The totals must be cut into parts, or sorted among other records, so they go the usual way.
  Operators<Reducer> copiers(program_, &Program::make_combiner, *this, context_.workers());
  context_.workers().for_each(dense->tasks().size(), [&](std::size_t i, WorkerState& worker) {
    const std::unique_ptr<Cursor> cursor = dense->open(dense->tasks()[i], worker);
    SortedRecords totals(*cursor);
    Reducer& copier = copiers.of(worker);
    copier.begin({});
    // The sink counts what it is given as map's output, which these were once already.
    worker.totals.map_output_records -= copier.reduce(totals);
    copier.end({});
  });
  dense.reset();
  copiers.finish();
}

void MapOutput::finish() {
  if (dense_) return finish_dense();
  WorkerPool& workers = context_.workers();
  if (combiners_ && combiners_->partitions.largest().second > 0) {
    workers.for_each(combiners_->partitions.size(), [&](std::size_t i, WorkerState& worker) {
      add(combiners_->partitions.take(i, worker.totals));
    });
  }
  if (has_spilled()) {
    workers.for_each(buffers_.size(), [&](std::size_t i, WorkerState& worker) {
      spiller_.spill(std::exchange(buffers_[i], {}), worker);
    });
    release_states();
  }
  workers.limit_to(context_.plan().workers_for_records_of(context_.large_records().largest()));

  std::vector<Fragment> fragments;
  for (std::vector<Fragment>& buffer : std::exchange(buffers_, {}))
    std::ranges::move(buffer, std::back_inserter(fragments));
  context_.enter(Phase::shuffle, size_of(fragments));
  if (!has_spilled()) {
    sorted_ = std::make_unique<Scatter>(std::move(fragments), part_starts(), workers.limit(),
                                        layout_, context_);
    return;
  }
  std::ranges::sort(chunks_);
  std::vector<std::uint32_t> input_order(chunks_.size());
  for (std::uint32_t i = 0; i < chunks_.size(); ++i) input_order[chunks_[i].second] = i;
  layout_.set_states_encoded();
  layout_.set_input_order(std::move(input_order));
  sorted_ = spiller_.merge(part_starts());
}

void MapOutput::release() {
  sorted_.reset();
  release_states();
  // The merge's buffers would otherwise stay in memory, on top of the next job's budget.
  if (has_spilled()) trim_heap();
  spiller_.close();
  ExtentPool& extents = context_.memory().extents();
  context_.workers().repeat(extents.spare_bytes() / (4 * huge_page),
                            [&](WorkerState&) { return extents.shrink(); });
}

}  // namespace mrlocal::detail
