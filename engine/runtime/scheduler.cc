#include "runtime/scheduler.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <optional>

namespace mrlocal::detail {
namespace {

struct StepTask {
  void operator()() const {
    // Isolated, or a step that waits inside a user's own parallel loop could start another step.
    if (tbb::this_task_arena::isolate([&] { return step(worker); })) group.run(*this);
  }

  tbb::task_group& group;
  Scheduler::Step step;
  std::size_t worker;
};

}  // namespace

struct Scheduler::Pool {
  explicit Pool(std::size_t threads) : arena(static_cast<int>(threads)) {
    if (arena.max_concurrency() > tbb::info::default_concurrency()) {
      more_threads_than_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
  }

  std::optional<tbb::global_control> more_threads_than_cores;
  tbb::task_arena arena;
};

Scheduler::Scheduler(std::size_t threads) : threads_(threads) {}
Scheduler::~Scheduler() = default;

void Scheduler::run(std::size_t workers, Step step) {
  if (workers <= 1) {  // A small job never pays for starting the pool.
    while (step(0)) {
    }
    return;
  }
  if (!pool_) pool_ = std::make_unique<Pool>(threads_);
  pool_->arena.execute([&] {
    // A context of its own: if the caller's tasks are cancelled, ours must not be skipped.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::task_group group(context);
    for (std::size_t worker = 0; worker < workers; ++worker) {
      group.run(StepTask{group, step, worker});
    }
    group.wait();
  });
}

}  // namespace mrlocal::detail
