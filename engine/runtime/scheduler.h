// The work-stealing pool. Its source file is the only one that names oneTBB.

#pragma once

#include <cstddef>
#include <memory>

#include "absl/functional/function_ref.h"

namespace mrlocal::detail {

class Scheduler {
 public:
  // Does one piece of work, or returns false if there is none left. Must not throw.
  using Step = absl::FunctionRef<bool(std::size_t worker)>;

  explicit Scheduler(std::size_t threads);
  ~Scheduler();

  // For each worker below `workers`, repeats `step` until it returns false. Every step is a task
  // that any thread may steal, but one worker's steps never overlap or nest. A step may wait for
  // one that is running, never for one that has yet to start.
  void run(std::size_t workers, Step step);

 private:
  struct Pool;

  std::size_t threads_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace mrlocal::detail
