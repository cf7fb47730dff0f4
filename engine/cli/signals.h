#pragma once

#include <array>
#include <csignal>

namespace mrlocal::detail {

// While this lives, SIGINT, SIGTERM and SIGHUP are only noted, so that a job can clean up first. Its
// destructor then lets the signal take its course.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  ~DeferredSignals() { deliver(); }

  bool arrived() const;
  void deliver();

 private:
  static constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, signals.size()> previous_{};
};

}  // namespace mrlocal::detail
