#include "shuffle/spiller.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/units.h"
#include "shuffle/merge.h"
#include "shuffle/scatter.h"

namespace mrlocal::detail {
namespace {

// What one worker holds in memory while it merges these runs: a block of each.
std::size_t memory_to_merge(std::span<const Run> runs) {
  std::size_t bytes = 0;
  for (const Run& run : runs) bytes += run.largest_block();
  return bytes;
}

// Cuts the runs into groups of neighbours that each take about `memory` to merge. Every group but
// the last has two runs or more, so every pass makes progress.
std::vector<std::span<const Run>> group_runs(std::span<const Run> runs, std::size_t memory) {
  std::vector<std::span<const Run>> groups;
  std::size_t held = 0;
  for (const Run& run : runs) {
    held += run.largest_block();
    if (groups.empty() || (held > memory && groups.back().size() >= 2)) {
      groups.emplace_back(&run, 0);
      held = run.largest_block();
    }
    groups.back() = {groups.back().data(), &run + 1};
  }
  return groups;
}

}  // namespace

void Spiller::spill(std::vector<Fragment> fragments, WorkerState& worker) {
  if (fragments.empty()) return;
  Scatter sorted(std::move(fragments), {}, 1, layout_, context_);
  Run run = writer_.write(*sorted.open_all(worker), writer_.file(worker.index), worker);
  const std::scoped_lock lock(mutex_);
  runs_.push_back(std::move(run));
  has_runs_ = true;
}

// Ranges of the keys are merged at once, and their blocks make one run.
Run Spiller::merge_group(std::span<const Run> group, std::size_t pieces, SpillFile& file) {
  Merge merge(group, {}, layout_, divide_up(size_of(group), pieces) + 64);
  std::vector<Run> merged(merge.tasks().back().last, Run(file));
  context_.workers().for_each(merged.size(), [&](std::size_t range, WorkerState& worker) {
    merged[range] = writer_.write(*merge.open({0, range, range + 1}, worker), file, worker);
  });
  for (const Run& run : group) {
    for (std::size_t i = 0; i < run.blocks(); ++i) run.file().discard(run.block(i));
  }
  Run whole(file);
  for (const Run& run : merged) {
    for (std::size_t i = 0; i < run.blocks(); ++i)
      whole.add(run.block(i), run.first_key(i), run.first_group(i).size());
  }
  return whole;
}

void Spiller::merge_in_groups() {
  WorkerPool& workers = context_.workers();
  // With as many groups as runs in a group, this pass and the next share the comparisons evenly.
  const double even = static_cast<double>(memory_to_merge(runs_)) / std::sqrt(runs_.size());
  const std::size_t room = context_.plan().merge_input / 2;
  const auto groups = group_runs(runs_, std::min(static_cast<std::size_t>(even), room));
  for (const auto group : groups) workers.limit_to(2 * room / memory_to_merge(group));

  std::vector<Run> longer(groups.size(), runs_.front());
  const std::size_t pieces = divide_up(4 * workers.limit(), groups.size());
  workers.for_each(groups.size(), [&](std::size_t i, WorkerState& worker) {
    longer[i] = groups[i].size() == 1 ? groups[i][0]
                                      : merge_group(groups[i], pieces, writer_.file(worker.index));
  });
  runs_ = std::move(longer);
}

std::unique_ptr<Shuffled> Spiller::merge(std::span<const std::string> part_starts) {
  const MemoryPlan& plan = context_.plan();
  WorkerPool& workers = context_.workers();
  context_.memory().extents().stop_recycling();
  trim_heap();  // The merge is planned to have the memory that map has freed.
  // A pass rewrites all records, so there is one only if not even two workers could merge without.
  while (runs_.size() > 2 && 2 * memory_to_merge(runs_) > plan.merge_input) merge_in_groups();
  workers.limit_to(plan.merge_input / memory_to_merge(runs_));

  // A range reads a partly useless block of every run, and its output may have to wait in memory.
  constexpr std::size_t blocks_per_run = 8;
  const std::size_t range_size =
      std::min(blocks_per_run * memory_to_merge(runs_), plan.merge_output / workers.limit());
  return std::make_unique<Merge>(runs_, part_starts, layout_, std::max(range_size, 4 * kib));
}

}  // namespace mrlocal::detail
