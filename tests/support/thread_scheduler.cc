// The scheduler on plain threads, for ThreadSanitizer, which cannot see how oneTBB synchronises.

#include <thread>
#include <vector>

#include "runtime/scheduler.h"

namespace mrlocal::detail {

struct Scheduler::Pool {};

Scheduler::Scheduler(std::size_t threads) : threads_(threads) {}
Scheduler::~Scheduler() = default;

void Scheduler::run(std::size_t workers, Step step) {
  std::vector<std::jthread> threads;
  for (std::size_t worker = 0; worker < workers && worker < threads_; ++worker) {
    threads.emplace_back([step, worker] {
      while (step(worker)) {
      }
    });
  }
}

}  // namespace mrlocal::detail
