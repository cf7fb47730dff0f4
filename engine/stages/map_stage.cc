#include "map/map_stage.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "map/combiner.h"
#include "map/record_writer.h"
#include "output/ordered_writer.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

// Takes what one worker's mapper emits to its pile, and keeps the pile inside the budget.
class ShufflingWorker final : public Consumer, Collector {
 public:
  ShufflingWorker(Shuffle& shuffle, const Program& program, Control& control, std::size_t worker)
      : shuffle_(shuffle),
        memory_(control.memory()),
        worker_(worker),
        totals_(control.task(worker).totals),
        pile_(shuffle.pile(worker)),
        writer_(program, shuffle, pile_, control.task(worker)),
        mapper_(program.make_mapper(control.task(worker), *this)) {
    if (program.shape().combines) combiner_.emplace(program, writer_, control, totals_);
  }

  Mapper& begin(Place place) override {
    pile_.set_place(place);
    mapper_->begin();
    return *mapper_;
  }
  void end() override { mapper_->end(); }

  void flush() {
    if (combiner_) combiner_->flush();
  }

 private:
  void collect(Batch& batch) override {
    totals_.map_output_records += batch.size;
    if (!combiner_ || !combiner_->combine(batch)) {
      for (std::size_t i = 0; i < batch.size; ++i)
        writer_.append_trimmed(batch.record(i, batch.layout));
    }
    // A small pile is left alone even so: spilling it would free little, and make a tiny run.
    if (pile_.bytes() > memory_.share() / 16 && memory_.tight()) {
      flush();
      shuffle_.spill(pile_, worker_);
      folded_bytes_ = 0;
    } else if (mostly_repeats()) {
      flush();
      shuffle_.fold(pile_, worker_);
      folded_bytes_ = pile_.bytes();
    }
  }

  // Folding such a pile makes memory follow the number of keys, and not the size of the input.
  bool mostly_repeats() const {
    return combiner_ && pile_.bytes() > std::max(4 * mib, 2 * folded_bytes_) &&
           pile_.records() > 3 * combiner_->distinct_keys();
  }

  Shuffle& shuffle_;
  Memory& memory_;
  std::size_t worker_;
  Totals& totals_;
  Pile& pile_;
  RecordWriter writer_;
  std::optional<Combiner> combiner_;
  std::size_t folded_bytes_ = 0;
  std::unique_ptr<Mapper> mapper_;
};

class WritingWorker final : public Consumer, Collector {
 public:
  WritingWorker(OrderedWriter& writer, const Program& program, Task& task)
      : writer_(writer),
        program_(program),
        task_(task),
        mapper_(program.make_mapper(task, *this)) {}

  Mapper& begin(Place place) override {
    sink_.emplace(writer_, piece_of(place));
    mapper_->begin();
    return *mapper_;
  }
  void end() override {
    mapper_->end();
    sink_->finish();
  }

 private:
  void collect(Batch& batch) override {
    task_.totals.map_output_records += batch.size;
    program_.write(batch, *sink_);
  }

  OrderedWriter& writer_;
  const Program& program_;
  Task& task_;
  std::optional<OrderedWriter::Turn> sink_;
  std::unique_ptr<Mapper> mapper_;
};

// Returns the workers that had something to do.
template <class Worker>
auto run_workers(Source& source, Control& control, auto make_worker) {
  std::vector<std::unique_ptr<Worker>> workers(control.workers());
  control.enter(Phase::map, source.total());
  control.repeat(source.useful_workers(), [&](std::size_t worker) {
    if (!workers[worker]) workers[worker] = make_worker(worker);
    return source.feed(*workers[worker], worker);
  });
  std::erase(workers, nullptr);
  return workers;
}

}  // namespace

void map_into(Shuffle& shuffle, Source& source, const Program& program, Control& control) {
  const auto workers = run_workers<ShufflingWorker>(source, control, [&](std::size_t worker) {
    return std::make_unique<ShufflingWorker>(shuffle, program, control, worker);
  });
  control.for_each(workers.size(), [&](std::size_t i, std::size_t) { workers[i]->flush(); });
}

void map_into(Destination& destination, Source& source, const Program& program, Control& control) {
  std::vector<std::size_t> parts(source.pieces());
  for (std::size_t split = 0; split < parts.size(); ++split) parts[split] = split;
  OrderedWriter writer(destination, std::move(parts), control);
  run_workers<WritingWorker>(source, control, [&](std::size_t worker) {
    return std::make_unique<WritingWorker>(writer, program, control.task(worker));
  });
}

}  // namespace mrlocal::detail
