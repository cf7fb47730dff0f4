#include "cli/signals.h"

#include <atomic>
#include <cstddef>
#include <utility>

namespace mrlocal::detail {
namespace {
std::atomic<int> noted_signal = 0;
}

bool DeferredSignals::defer() {
  if (std::exchange(deferred_, true)) return false;
  struct sigaction note{};
  note.sa_handler = [](int signal) { noted_signal = signal; };
  note.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < signals.size(); ++i) {
    ::sigaction(signals[i], nullptr, &previous_[i]);
    const bool under_nohup = previous_[i].sa_handler == SIG_IGN;
    if (!under_nohup) ::sigaction(signals[i], &note, nullptr);
  }
  return true;
}

bool DeferredSignals::arrived() { return noted_signal != 0; }

void DeferredSignals::resume() {
  if (!std::exchange(deferred_, false)) return;
  for (std::size_t i = 0; i < signals.size(); ++i) ::sigaction(signals[i], &previous_[i], nullptr);
}

void DeferredSignals::deliver() {
  if (const int signal = noted_signal.exchange(0)) std::raise(signal);
}

}  // namespace mrlocal::detail
