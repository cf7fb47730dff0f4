#include "mrlocal/detail/batcher.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "runtime/job_context.h"
#include "runtime/units.h"

namespace mrlocal::detail {

Batcher::Batcher(Sink::Local& sink, ValueLayout layout, const WorkerState& worker)
    : batch_(layout), sink_(sink), worker_(worker) {}

void Batcher::end(Position next) {
  borrow({});
  copies_.clear_and_shrink();
  scratch_.clear_and_shrink();
  sink_.end(next);
}

void Batcher::make_way(std::size_t bound) {
  flush();  // Growing the buffer would move the batch's copies.
  // The bound may be twice the size. The exact check comes later, but only after a vast copy.
  if (bound / 2 > Record::max_size)
    Record::refuse(bound / 2, worker_.context->plan().record_limit, worker_.task.file);
  copies_.room(std::max(bound, 16 * kib));
}

std::string_view Batcher::copy_text(std::string_view key) { return copy(key, None{}).key; }

void Batcher::borrow(StableText text) {
  flush();
  borrowed_ = text;
}

char* Batcher::scratch(std::size_t size) {
  borrow({});
  char* const buffer = scratch_.room(size);
  borrowed_ = StableText({buffer, size + padding});
  return buffer;
}

void Batcher::flush() {
  const absl::Cleanup start_anew = [&] { batch_.size = 0; };
  copies_.clear();
  worker_.context->check();
  try {
    if (batch_.size > 0) sink_.consume(batch_);
  } catch (...) {
    fail_job(worker_);
    throw;
  }
}

}  // namespace mrlocal::detail
