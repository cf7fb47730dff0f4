// One run of a Command, from its command line to its summary.

#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "cli/common_options.h"
#include "cli/parser.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "mrlocal/command.h"
#include "mrlocal/hadoop.h"
#include "spark/task.h"

namespace mrlocal::detail {

class CommandRunner {
 public:
  CommandRunner(const Command& command, std::vector<std::string> words);

  // Returns the exit status.
  int run(const std::function<void(Driver&)>& drive);

 private:
  friend class mrlocal::Driver;

  bool answer_query(const ParsedLine& line) const;
  void take_options(ParsedLine line);
  void finish(double seconds);
  Stats execute(Plan plan);
  Stats watch(Plan plan, Runner runner);
  static void check_signals();
  void note_typed(std::string_view path);
  std::string as_typed(std::string_view text) const;
  void say(std::string_view message);
  void warn(std::string_view message);  // Thread-safe.
  void say_failure(std::string_view message);
  void note_encodings_used(const Plan& plan);

  const Command& command_;
  std::vector<std::string> words_;
  Settings settings_;
  std::vector<Command::Option> table_;  // The command's own, then the common ones.
  std::vector<std::string> arguments_;
  Terminal terminal_;
  HadoopPaths paths_;
  bool has_relative_paths_ = false;
  Report report_;
  std::mutex warnings_mutex_;
  Stats last_job_;
  std::string last_output_;

  std::vector<std::pair<std::exception_ptr, std::string>> map_exceptions_;  // With their places.
  absl::flat_hash_set<std::string> encoding_globs_used_;
  std::unique_ptr<spark::ClusterTask> task_;
  DeferredSignals signals_;
};

}  // namespace mrlocal::detail
