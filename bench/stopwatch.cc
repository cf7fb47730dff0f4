// Runs a command, and writes its wall seconds, CPU seconds and peak bytes to a file.
//
// A child starts with its parent's peak, so the parent must be this small. And GNU time's clock is
// too coarse for a job of a few milliseconds.

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <fstream>

namespace {

double seconds_of(timeval time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) {
    std::fputs("Usage: stopwatch FILE COMMAND...\n", stderr);
    return 2;
  }
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  errno = ::posix_spawnp(&child, argv[2], nullptr, nullptr, argv + 2, environ);
  int status = 0;
  rusage usage{};
  if (errno != 0 || ::wait4(child, &status, 0, &usage) == -1) {
    std::perror(argv[2]);
    return 1;
  }
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  std::ofstream(argv[1]) << wall.count() << ' '
                         << seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime) << ' '
                         << usage.ru_maxrss * 1024 << '\n';
  return status == 0 ? 0 : 1;
}
