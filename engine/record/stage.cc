#include "mrlocal/detail/stage.h"

#include <algorithm>
#include <exception>

#include "runtime/control.h"
#include "runtime/units.h"

namespace mrlocal::detail {

Stage::Stage(Collector& collector, StagedLayout layout, const Task& task)
    : layout_(layout), collector_(collector), task_(task) {
  constexpr std::size_t cached = 16 * kib;  // Each buffer's part of the L1 cache.
  const std::size_t capacity =
      std::clamp<std::size_t>(cached / layout.stride(), 1, Batch::max_size);
  next_ = staged_.room(capacity * layout.stride());
  end_ = next_ + capacity * layout.stride();
  copies_.room(cached);
}

void Stage::make_way(std::size_t bound) {
  flush();  // Growing the buffer would move the staged copies.
  // The bound may be twice the size. The exact check comes later, but only after a vast copy.
  if (bound / 2 > Record::max_size)
    Record::refuse(bound / 2, task_.control->memory().record_limit(), task_.file);
}

void Stage::borrow(std::string_view text) {
  flush();
  borrowed_ = StableText(text);
}

char* Stage::scratch(std::size_t size) {
  borrow({});
  char* const buffer = scratch_.room(size);
  borrowed_ = StableText({buffer, size + padding});
  return buffer;
}

void Stage::flush() {
  const std::size_t count = static_cast<std::size_t>(next_ - staged_.data()) / layout_.stride();
  next_ = staged_.data();
  copies_.clear();
  task_.control->check();
  try {
    if (count > 0) collector_.collect({staged_.data(), count, layout_});
  } catch (...) {
    task_.control->fail(std::current_exception());
    throw;
  }
}

}  // namespace mrlocal::detail
