// Standard error, shared by messages and a progress bar.

#pragma once

#include <chrono>
#include <mutex>
#include <string_view>

#include "mrlocal/stats.h"

namespace mrlocal::detail {

// Thread-safe.
class Terminal {
 public:
  // Writes a line, in the bar's place if it is showing.
  void say(std::string_view line);

  // Does nothing in a pipe, or during the first half second.
  void show(Progress progress, bool counts_bytes);
  void hide_bar();

 private:
  using Clock = std::chrono::steady_clock;

  void write(std::string_view text, bool is_bar);

  std::mutex mutex_;
  bool bar_showing_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point phase_start_ = start_;
  Phase phase_ = Phase::start;
};

}  // namespace mrlocal::detail
