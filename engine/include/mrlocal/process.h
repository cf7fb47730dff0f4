// A child process on three pipes, for jobs that hand their records to another program.
// Link with mrlocal::cli.
//
//   mrlocal::Process upper({.arguments = {"tr", "a-z", "A-Z"},
//                           .on_output = [](std::string_view lines) { std::cout << lines; }});
//   upper.write("hello\n");
//   if (const std::string ending = upper.finish(); !ending.empty()) std::cerr << "tr " << ending;

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mrlocal {

// All three pipes are served at once, on the caller's thread, so the child cannot deadlock it.
// SIGPIPE must be ignored, as it is under a Command.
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
  };

  explicit Process(Spec spec);
  // Kills the child and all that it started, if they are still running.
  ~Process();

  // What the child no longer reads is dropped: its status says whether that was an error.
  void write(std::string_view bytes);

  // Ends the input and waits. Returns nothing if the child succeeded, and else how it ended:
  // "exited with status 3".
  std::string finish();

  // Whether it left behind a process that held its output open, and that was silent for 2 seconds.
  bool abandoned_output() const;
  // The last lines of its standard error.
  const std::string& error_tail() const;

 private:
  class Child;
  std::unique_ptr<Child> child_;
};

}  // namespace mrlocal
