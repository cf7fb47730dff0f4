#include "mrlocal/detail/stage.h"

#include <algorithm>
#include <exception>

#include "runtime/control.h"
#include "runtime/units.h"

namespace mrlocal::detail {

Stage::Stage(Collector& collector, StagedLayout layout, Control& control)
    : layout_(layout), collector_(collector), control_(control) {
  constexpr std::size_t cached = 16 * kib;  // Each buffer's part of the L1 cache.
  const std::size_t capacity =
      std::clamp<std::size_t>(cached / layout.stride(), 1, Batch::max_size);
  next_ = staged_.room(capacity * layout.stride());
  end_ = next_ + capacity * layout.stride();
  copies_.room(cached);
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
  control_.check();
  try {
    if (count > 0) collector_.collect({staged_.data(), count, layout_});
  } catch (...) {
    control_.fail(std::current_exception());
    throw;
  }
}

}  // namespace mrlocal::detail
