#include "streaming/script_task.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdio>
#include <utility>

#include "mrlocal/hadoop.h"

namespace mrlocal::streaming {
namespace {

std::vector<std::string> environment_of(const Setup& setup, Configuration config,
                                        const ScriptTask::Identity& task,
                                        const WorkingDirectory& directory) {
  const std::string id =
      to_text(config.get("mapreduce.job.id", "job").substr(3), task.is_map ? "_m_" : "_r_",
              to_text(1'000'000 + task.number % 1'000'000).substr(1));
  config.set("mapreduce.task.id", "task" + id);
  config.set("mapreduce.task.attempt.id", "attempt" + id + "_0");
  config.set("mapreduce.task.partition", to_text(task.number));
  config.set("mapreduce.task.ismap", to_text(task.is_map));
  config.set("mapreduce.task.output.dir", "file:" + directory.output_path().native());
  if (task.is_map) {
    config.set("mapreduce.map.input.file", HadoopPaths().uri(task.file));
    config.set("mapreduce.map.input.start", to_text(task.start));
    config.set("mapreduce.map.input.length", to_text(task.length));
  }

  constexpr std::size_t longest_value = 100'000;  // The kernel refuses one much longer.
  std::vector<std::string> variables = {
      to_text(HadoopPaths::command_variable, "="),  // A script that runs mrlocal means local paths.
      "PWD=" + directory.path().native(),
      "PYTHONDONTWRITEBYTECODE=1"};  // Or every task that imports a module leaves __pycache__.
  for (const std::string& key : config.keys()) {
    for (std::string name : {key, std::string(Configuration::old_name(key).value_or(key))}) {
      std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
      variables.push_back(name + "=" + config.get(key, "").substr(0, longest_value));
    }
  }
  variables.insert(variables.end(), setup.environment.begin(), setup.environment.end());
  return variables;
}

// One thread serves both pipes of a reducer, so where reducers are few, it sets the job's pace.
// Larger pipes let it wait less often.
std::size_t pipe_size(const Setup& setup, const ScriptTask::Identity& task, const Context& out) {
  constexpr std::size_t large = 1 << 20;
  const bool is_one_of_few = !task.is_map && setup.reducers <= 4;
  return is_one_of_few && out.memory_share() >= 32 * large ? large : Process::Spec().pipe_size;
}

}  // namespace

ScriptTask::Identity ScriptTask::Identity::of(const Context& task, bool is_map) {
  return {is_map, task.task(), std::string(task.file()), task.split_start(), task.split_length()};
}

std::string ScriptTask::Identity::name() const {
  constexpr std::size_t digits = 5;
  const std::string text = to_text(number);
  return to_text(is_map ? "m-" : "r-", std::string(digits - std::min(text.size(), digits), '0'),
                 text);
}

std::string ScriptTask::Identity::work() const {
  if (!is_map) return to_text("part ", number);
  return to_text("input ", quote(file),
                 start > 0 ? to_text(" (the split at offset ", start, ")") : "");
}

ScriptTask::ScriptTask(const Script& script, const Setup& setup, Identity identity,
                       const WorkingDirectory& directory, Context& out,
                       std::function<void(std::string_view)> on_lines)
    : script_(script),
      setup_(setup),
      identity_(std::move(identity)),
      out_(out),
      process_({.arguments = script.arguments,
                .environment = environment_of(setup, out.config(), identity_, directory),
                .directory = directory.path(),
                .on_output = std::move(on_lines),
                .on_error =
                    [this](std::string_view lines) {
                      for_each_line(lines, [this](auto line) { take_error_line(line); });
                    },
                .check = [&out] { out.check_cancelled(); },
                .longest_line = out.record_limit(),
                .patience = setup.patience,
                .pipe_size = pipe_size(setup, identity_, out)}) {}

void ScriptTask::write(std::string_view key, std::string_view value, const LineFormat& format) {
  if (format.key_only) return process_.write_all({key, "\n"});
  process_.write_all({key, format.separator, value, "\n"});
}

void ScriptTask::take_error_line(std::string_view line) {
  if (!line.starts_with(setup_.reporter_prefix)) {
    static const bool may_show_bar = ::isatty(STDERR_FILENO) == 1;
    const std::string whole = to_text(may_show_bar ? "\r\x1b[K" : "", line, "\n");
    std::fwrite(whole.data(), 1, whole.size(), stderr);
    return;
  }
  std::string_view report = line.substr(setup_.reporter_prefix.size());
  if (report.starts_with("status:")) {
    status_ = trim(report.substr(report.find(':') + 1));
    return;
  }
  if (report.starts_with("counter:") && std::ranges::count(report, ',') == 2) {
    report = trim(report.substr(report.find(':') + 1));
    const std::size_t first = report.find(',');
    const std::size_t last = report.rfind(',');
    if (const auto step = parse_number<std::int64_t>(report.substr(last + 1))) {
      std::int64_t& counter =
          counters_.at(report.substr(0, first), report.substr(first + 1, last - first - 1));
      counter = checked_sum(counter, *step);
      return;
    }
  }
  if (std::exchange(warned_, true)) return;
  out_.warn(to_text("ignored ", quote(line, 100), " from the ", script_.role,
                    "; a counter is reporter:counter:GROUP,NAME,N"));
}

void ScriptTask::warn_of_unread_lines() const {
  // A job of thousands of tasks that all ignore their input should not bury its other messages.
  constexpr int most_warnings = 10;
  static std::atomic<int> warnings = 0;
  const int earlier = warnings++;
  if (earlier < most_warnings) {
    out_.warn(to_text("the ", script_.role, " ", quote(script_.command, 100), " left ",
                      process_.unread_lines(), " line(s) of ", identity_.work(), " unread"));
  } else if (earlier == most_warnings) {
    out_.warn("more scripts left lines unread; the counters of input records have what was read");
  }
}

std::uint64_t ScriptTask::finish(bool keep_counters) {
  const std::string ending = process_.finish();
  if (!ending.empty()) {
    std::string message = to_text("the ", script_.role, " ", quote(script_.command), " ", ending,
                                  " on ", identity_.work());
    if (!setup_.failure_is_fatal) {
      out_.warn(message);
    } else {
      if (!status_.empty()) message += "\n  its last status: " + status_;
      if (!script_.likely_cause.empty()) message += "\n  likely cause: " + script_.likely_cause;
      if (!process_.error_tail().empty()) message += "\n  the end of its standard error:";
      for_each_line(process_.error_tail(),
                    [&](std::string_view line) { message += to_text("\n    ", line); });
      throw Error(Error::Kind::job, message, identity_.file);
    }
  }
  if (process_.left_idle_process()) {
    out_.warn(to_text("the ", script_.role, " of ", identity_.work(),
                      " left an idle process behind, which was killed; if its work counts, have "
                      "the script wait for it"));
  }
  if (process_.unread_lines() > 0) warn_of_unread_lines();
  if (keep_counters) out_.add_counters(counters_);
  return process_.unread_lines();
}

}  // namespace mrlocal::streaming
