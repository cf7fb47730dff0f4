#include "cli/command_runner.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <exception>
#include <limits>
#include <new>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "cli/help.h"
#include "cli/summary.h"
#include "mrlocal/hadoop.h"
#include "spark/cluster_job.h"

namespace mrlocal::detail {
namespace {

using namespace std::chrono_literals;

// Leaves the driver's callback, when there is nothing more to do or say.
struct Finished {};

// As Hadoop's log has it, for the tools that parse that.
std::string log_prefix() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> time{};
  std::strftime(time.data(), time.size(), "%Y-%m-%d %H:%M:%S,000", std::localtime(&now));
  return to_text(time.data(), " INFO mapreduce.Job: ");
}

std::size_t peak_resident_bytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

// Left alone, malloc keeps up to 64 MiB of freed buffers for each thread, whatever the budget.
void give_back_large_buffers() {
  constexpr int large = 1 << 20;
  ::mallopt(M_MMAP_THRESHOLD, large);
  ::mallopt(M_TRIM_THRESHOLD, 2 * large);
}

}  // namespace

CommandRunner::CommandRunner(const Command& command, std::vector<std::string> words)
    : command_(command), words_(std::move(words)), table_(command.options_) {
  settings_.options = command.defaults_;
  settings_.options.on_warning = [this](std::string_view text) { warn(text); };
  std::ranges::move(common_options(settings_), std::back_inserter(table_));
}

void CommandRunner::say(std::string_view message) {
  terminal_.say(
      to_text(command_.name_.substr(0, command_.name_.find(' ')), ": ", as_typed(message)));
}

void CommandRunner::warn(std::string_view message) {
  say(to_text("warning: ", message));
  const std::scoped_lock lock(warnings_mutex_);
  constexpr std::size_t most_reported = 100;
  if (report_.warnings.size() < most_reported) report_.warnings.push_back(as_typed(message));
}

void CommandRunner::note_typed(std::string_view path) {
  has_relative_paths_ |= !path.starts_with('/') && path != "-" && path.find(":/") == path.npos;
}

std::string CommandRunner::as_typed(std::string_view text) const {
  return paths_.as_typed(text, has_relative_paths_);
}

// Tells of the exception that is being handled, with its place if a mapper threw it.
void CommandRunner::say_failure(std::string_view message) {
  for (const auto& [exception, place] : map_exceptions_) {
    if (exception == std::current_exception())
      return say(to_text("map threw at ", place, ": ", message));
  }
  say(message);
}

int CommandRunner::run(const std::function<void(Driver&)>& drive) {
  // With these ignored, a write fails, and the job cleans up and says why.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const auto start = std::chrono::steady_clock::now();
  try {
    ParsedLine line = parse_line(words_, table_, command_.aliases_);
    if (answer_query(line)) return 0;
    task_ = spark::ClusterTask::of_this_process();
    take_options(std::move(line));
    Driver driver(*this);
    drive(driver);
    finish(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    return 0;
  } catch (const Finished&) {
    return DeferredSignals::arrived() ? 1 : 0;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::output_closed) return 0;  // As under head, which has enough.
    say(error.what());
    if (error.kind() != Error::Kind::usage) return 1;
    terminal_.say(to_text("Usage: ", command_.name_, " [options] ", command_.usage_, "\nTry '",
                          command_.name_, " --help'."));
    return 2;
  } catch (const std::bad_alloc&) {
    say("Cannot allocate memory; set --memory to what the machine can give");
  } catch (const std::exception& error) {
    say_failure(error.what());
  } catch (...) {
    say_failure("the job threw something that is not a std::exception");
  }
  return 1;
}

// Handles the options that ask about the command, and do not run it.
bool CommandRunner::answer_query(const ParsedLine& line) const {
  const auto query =
      std::ranges::find_if(line.options, [](auto& given) { return !given.option->take; });
  if (query == line.options.end()) return false;
  const std::size_t own = command_.options_.size();
  const Help help{command_.name_,
                  command_.summary_,
                  command_.usage_,
                  command_.examples_,
                  OptionTable(table_).first(own),
                  OptionTable(table_).subspan(own)};
  const std::string answer = query->option->names == "--version"
                                 ? to_text("mrlocal ", version(), "\n")
                             : query->value == "manual" ? help.manual_section()
                             : query->value == "common" ? help.manual_of_common_options()
                             : query->value == "names"  ? help.option_names()
                                                        : help.text();
  std::fputs(answer.c_str(), stdout);
  return true;
}

void CommandRunner::take_options(ParsedLine line) {
  arguments_ = std::move(line.arguments);
  if (arguments_.size() < command_.least_arguments_)
    throw Error(Error::Kind::usage, "too few arguments");
  if (arguments_.size() > command_.most_arguments_) {
    throw Error(Error::Kind::usage,
                "unexpected argument " + quote(arguments_[command_.most_arguments_]) +
                    "; a value with spaces needs quotes, and an option a plain -");
  }
  for (const ParsedLine::Given& given : line.options) {
    if (is_configuration(*given.option) && !task_) given.take();
  }
  if (task_) task_->configure(settings_.options);
  apply_configuration(settings_.options, command_.own_keys_);
  for (const ParsedLine::Given& given : line.options) {
    if (!is_configuration(*given.option)) given.take();
  }
  if (settings_.options.memory > 0) give_back_large_buffers();
  if (!settings_.report.empty() && !task_) check_report_path(settings_.report);
}

Stats CommandRunner::execute(Plan plan) {
  if (!plan.options.on_map_exception) {
    plan.options.on_map_exception = [this](std::exception_ptr exception, std::string_view place) {
      map_exceptions_.emplace_back(std::move(exception), place);
    };
  }
  if (task_) {
    Runner share = task_->narrow(plan);
    watch(std::move(plan), std::move(share));
    throw Finished{};
  }
  note_encodings_used(plan);
  const bool on_cluster = !settings_.cluster.url.empty() && report_.jobs.empty();
  Runner runner = on_cluster ? spark::cluster_runner(plan, settings_.cluster) : run_job;

  last_output_.clear();
  const std::string* directory = nullptr;
  if (const auto* const output = std::get_if<Output>(&plan.output)) {
    directory = std::get_if<std::string>(&output->target());
    last_output_ = directory != nullptr ? quote(*directory) : "standard output";
  }
  const bool writes_files = directory != nullptr;
  const bool logs = paths_.under_hadoop_command() && !settings_.quiet;
  const auto job = [number = report_.jobs.size() + 1] {
    return absl::StrFormat("job_local%d_%04d", ::getpid(), number);
  };
  if (logs) terminal_.say(to_text(log_prefix(), "Running job: ", job()));
  const Stats& stats = last_job_ = watch(std::move(plan), std::move(runner));
  report_.jobs.push_back(stats);
  if (!writes_files) report_.jobs.back().parts.clear();
  if (logs) {
    terminal_.say(to_text(log_prefix(), " map 100% reduce ", stats.map_only ? 0 : 100, "%"));
    terminal_.say(to_text(log_prefix(), "Job ", job(), " completed successfully"));
    terminal_.say(log_prefix() + counters_text(stats));
  } else if (settings_.verbose) {
    terminal_.say(counters_text(stats));
  }
  return stats;
}

// A mistyped glob would leave its files to be read in another encoding, so `finish` warns of one.
void CommandRunner::note_encodings_used(const Plan& plan) {
  if (settings_.options.file_encodings.empty()) return;
  Input input;
  for (const auto& each : plan.inputs) {
    if (const auto* const files = std::get_if<Files>(&each)) input.add(files->paths);
  }
  if (input.sources().empty()) return;
  std::vector<std::string> paths = settings_.cluster.files;  // The job's own, such as stopwords.
  for (const Input::Source& source : input.sources()) {
    if (source.kind == Input::Source::Kind::standard_input) paths.emplace_back("-");
  }
  Options whole_files = plan.options;
  whole_files.split_records = 0;
  whole_files.split_size = std::numeric_limits<std::uint64_t>::max();
  for (Split& split : list_splits(input, whole_files)) paths.push_back(std::move(split.file));

  for (const FileEncoding& rule : settings_.options.file_encodings) {
    Options alone;
    alone.file_encodings = {rule};
    if (std::ranges::any_of(paths, [&](auto& path) { return !encoding_of(path, alone).empty(); }))
      encoding_globs_used_.insert(rule.glob);
  }
}

// The driver's callback gets to clean up too, on the way out.
void CommandRunner::check_signals() {
  if (DeferredSignals::arrived()) throw Finished{};
}

// Runs a job, shows its progress, and cancels it on a signal.
Stats CommandRunner::watch(Plan plan, Runner runner) {
  const bool to_stream = last_output_ == "standard output";
  const bool has_screen = to_stream && ::isatty(STDOUT_FILENO) == 1;
  const bool counts_bytes = std::ranges::none_of(
      plan.inputs, [](const auto& input) { return std::holds_alternative<Elements>(input); });
  const absl::Cleanup resume = [this, only_for_job = signals_.defer()] {
    if (only_for_job) signals_.resume();
  };
  check_signals();
  Handle job(std::move(plan), std::move(runner));
  const absl::Cleanup hide_bar = [&] { terminal_.hide_bar(); };
  while (!job.wait_for(50ms)) {
    if (DeferredSignals::arrived()) {
      terminal_.hide_bar();
      job.cancel();
      // It may be stuck on a terminal, or in its own code. A later run removes its staging
      // directory.
      if (job.wait_for(to_stream ? 500ms : 5s)) break;
      signals_.resume();
      DeferredSignals::deliver();
    }
    const Progress progress = job.progress();
    if (has_screen && progress.phase != Phase::map) {
      terminal_.hide_bar();  // The results are about to appear there.
    } else if (!settings_.quiet && !paths_.under_hadoop_command()) {
      terminal_.show(progress, counts_bytes);
    }
  }
  check_signals();
  return job.wait();
}

void CommandRunner::finish(double seconds) {
  for (const FileEncoding& rule : settings_.options.file_encodings) {
    if (!encoding_globs_used_.contains(rule.glob))
      warn("--encoding: no input matches " + quote(rule.glob));
  }
  if (!settings_.report.empty()) {
    report_.command = command_.name_;
    report_.arguments.assign(words_.begin() + 1, words_.end());
    report_.seconds = seconds;
    report_.peak_resident_bytes = peak_resident_bytes();
    write_report(report_, settings_.report);
  }
  if (!settings_.quiet && !report_.jobs.empty() && !paths_.under_hadoop_command())
    say(summary_line(report_.jobs, last_job_, last_output_, seconds));
}

}  // namespace mrlocal::detail
