#include "stages/reduce_stage.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "output/output_writer.h"
#include "record/operators.h"
#include "stages/paced_cursor.h"
#include "stages/read_ahead.h"

namespace mrlocal::detail {
namespace {

using ReduceTask = KeyRanges::ReduceTask;

// Whole groups that were stolen from another cursor.
class SharedGroups final : public Cursor {
 public:
  SharedGroups(std::span<const Entry> entries, bool stay) : entries_(entries), stay_(stay) {}
  std::span<const Entry> next() override { return std::exchange(entries_, {}); }
  bool is_exhausted() const override { return entries_.empty(); }
  bool records_stay() const override { return stay_; }

 private:
  std::span<const Entry> entries_;
  bool stay_;
};

class ReduceStage {
 public:
  ReduceStage(Sink& output, Shuffled& shuffled, const RecordLayout& layout, const Program& program,
              JobContext& context)
      : shuffled_(shuffled),
        tasks_(shuffled.tasks()),
        range_size_(shuffled.bytes() / tasks_.back().last),
        keeps_views_(program.shape().reduce_keeps_views),
        layout_(layout),
        context_(context),
        workers_(context.workers()),
        reducers_(program, &Program::make_reducer, output, workers_) {
    context.enter(Phase::reduce, range_size_ * tasks_.back().last);
  }

  // For a reducer with no state, which any worker can run on any groups. A piece is a task.
  void reduce_tasks() {
    workers_.for_each(tasks_.size(), [&](std::size_t i, WorkerState& worker) {
      reduce_sharing(*open(tasks_[i], worker), {i}, {i + 1}, worker);
    });
    reducers_.finish();
  }

  // For a reducer that sees all of its part in order. A piece is a part.
  void reduce_parts() {
    parts_unbegun_ = tasks_.back().part + 1;
    workers_.for_each(parts_unbegun_, [&](std::size_t part, WorkerState& worker) {
      --parts_unbegun_;
      const auto tasks = std::ranges::equal_range(tasks_, part, {}, &ReduceTask::part);
      reduce_part({tasks.begin(), tasks.end()}, worker);
    });
    reducers_.finish();
  }

 private:
  std::unique_ptr<Cursor> open(ReduceTask task, WorkerState& worker) {
    context_.progress().advance(Phase::reduce, range_size_ * (task.last - task.first));
    return shuffled_.open(task, worker);
  }

  Reducer& begin(std::size_t part, Position first, WorkerState& worker) {
    worker.task = {.number = part, .reduces = true};
    Reducer& reducer = reducers_.of(worker);
    reducer.begin(worker.position = first);
    return reducer;
  }

  // Feeds the reducer of `owner`.
  void feed(PacedCursor& cursor, WorkerState& owner) {
    SortedRecords records(cursor, layout_.affixes());
    const std::uint64_t groups = reducers_.of(owner).reduce(records);
    owner.totals.reduce_input_groups += groups;
    owner.totals.reduce_input_records += records.count();
  }

  // The offset of a position here counts entries, of which a pack of many values is one.
  void reduce_sharing(Cursor& cursor, Position first, Position next, WorkerState& worker) {
    const std::size_t start = first.offset;
    for (PacedCursor paced(cursor, true, layout_, context_);;) {
      Reducer& reducer = begin(tasks_[first.piece].part, first, worker);
      feed(paced, worker);
      first.offset = start + paced.offset();
      const std::vector<PacedCursor::Entries> shares = paced.take_shares();
      reducer.end(shares.empty() ? next : first);
      if (shares.empty()) return;

      std::vector<Position> starts = {first};
      for (const PacedCursor::Entries share : shares) {
        first.offset += share.size();
        starts.push_back(first);
      }
      if (paced.is_exhausted()) starts.back() = next;
      workers_.for_each(shares.size(), [&](std::size_t i, WorkerState& thief) {
        SharedGroups groups(shares[i], cursor.records_stay());
        reduce_sharing(groups, starts[i], starts[i + 1], thief);
      });
      if (paced.is_exhausted()) return;
    }
  }

  void reduce_part(std::span<const ReduceTask> tasks, WorkerState& owner) {
    const std::size_t part = tasks[0].part;
    Reducer& reducer = begin(part, {part}, owner);
    const auto feed_all = [&](Cursor& cursor) {
      PacedCursor paced(cursor, false, layout_, context_);
      feed(paced, owner);
    };
    const auto has_help = [&] { return parts_unbegun_ == 0 && workers_.has_idle(); };
    for (; tasks.size() == 1 || (!tasks.empty() && !has_help()); tasks = tasks.subspan(1))
      feed_all(*open(tasks[0], owner));

    // Workers sort tasks ahead, and park them. The one whose task is due runs the reducer on it,
    // and on those that are parked behind it, so the reducer seldom changes threads.
    const std::size_t most_bytes = context_.plan().output_segment / 3;  // One in hand, two parked.
    std::size_t due = 0;
    absl::flat_hash_map<std::size_t, std::unique_ptr<ReadAhead>> parked;
    workers_.for_each(tasks.size(), [&](std::size_t i, WorkerState& worker) {
      auto sorted = std::make_unique<ReadAhead>(open(tasks[i], worker), most_bytes, keeps_views_);
      auto lock = workers_.lock();
      const auto may_park = [&] { return sorted->is_whole() && i - due <= 2 * workers_.limit(); };
      workers_.wait(lock, [&] { return due == i || may_park(); });
      const bool is_due = due == i;
      parked.emplace(i, std::move(sorted));
      while (is_due && parked.contains(due)) {
        sorted = std::move(parked.extract(due).mapped());
        lock.unlock();
        feed_all(*sorted);
        sorted.reset();
        lock.lock();
        ++due;
        workers_.notify();
      }
    });
    reducer.end({part + 1});
  }

  Shuffled& shuffled_;
  std::span<const ReduceTask> tasks_;
  std::size_t range_size_;
  bool keeps_views_;
  const RecordLayout& layout_;
  JobContext& context_;
  WorkerPool& workers_;
  Operators<Reducer> reducers_;
  std::atomic<std::size_t> parts_unbegun_ = 0;
};

}  // namespace

void reduce_into(PartStore& store, Shuffled& shuffled, const RecordLayout& layout,
                 const Program& program, std::size_t most_held, JobContext& context) {
  const std::span<const ReduceTask> tasks = shuffled.tasks();
  const bool by_part = program.shape().stateful_reduce;
  const auto part_of = [&](std::size_t piece) { return by_part ? piece : tasks[piece].part; };
  OutputWriter output(store, {by_part ? tasks.back().part + 1 : tasks.size(), part_of}, program,
                      most_held, context);
  ReduceStage stage(output, shuffled, layout, program, context);
  by_part ? stage.reduce_parts() : stage.reduce_tasks();
}

}  // namespace mrlocal::detail
