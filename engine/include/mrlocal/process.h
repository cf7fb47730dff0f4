// A child process on three pipes, for jobs that hand their records to another program.
// Link with mrlocal::cli.
//
//   mrlocal::Process upper({.arguments = {"tr", "a-z", "A-Z"},
//                           .on_output = [](std::string_view lines) { std::cout << lines; }});
//   upper.write("hello\n");
//   if (const std::string ending = upper.finish(); !ending.empty()) std::cerr << "tr " << ending;

#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mrlocal {

// All three pipes are served at once, on the caller's thread, so the child cannot deadlock it.
// If SIGCHLD is ignored, under which no child can be waited for, it is set to its default.
// Not thread-safe, but any number of Processes may run at once.
class Process {
 public:
  struct Spec {
    std::vector<std::string> arguments;  // The first is looked for on PATH. There is no shell.
    std::vector<std::string> environment = {};  // NAME=VALUE, on top of ours. Later ones win.
    std::string directory = {};
    // These get whole lines, many at a time, with their line ends; only the very last may lack one.
    std::function<void(std::string_view)> on_output = {};
    std::function<void(std::string_view)> on_error = {};
    // Called now and then while waiting. It may throw, to give up.
    std::function<void()> check = {};
    std::size_t longest_line = std::size_t{1} << 30;
    // Once the child has ended, what it started is waited for as long as it works. It is killed
    // after this long with no standard output and next to no processor time.
    std::chrono::milliseconds patience = std::chrono::seconds(10);
    // Of its input and its output. Linux allows up to 1 MiB, and 64 MiB for all of a user's pipes.
    std::size_t pipe_size = 256 << 10;
  };

  explicit Process(Spec spec);
  // Kills the child and all that it started, if they are still running.
  ~Process();

  // Once the child has ended, these only count `unread_lines`.
  void write(std::string_view bytes);
  void write_all(std::initializer_list<std::string_view> texts);

  // Ends the input, and waits for the child and all that it started. Returns nothing if the child
  // succeeded, and else how it ended: "exited with status 3".
  std::string finish();

  // After `finish`: whether something that the child started outlasted `patience`; and how many of
  // the LFs that were written it never took from its input.
  bool left_idle_process() const;
  std::uint64_t unread_lines() const;
  // The last lines of its standard error.
  const std::string& error_tail() const;

 private:
  class Child;
  std::unique_ptr<Child> child_;
};

}  // namespace mrlocal
