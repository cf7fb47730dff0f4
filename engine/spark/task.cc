#include "spark/task.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <sstream>

#include "mrlocal/text.h"
#include "spark/halves.h"
#include "stages/job.h"

namespace mrlocal::detail::spark {
namespace {
constexpr const char* task_variable = "MRLOCAL_SPARK_TASK";
}

std::unique_ptr<ClusterTask> ClusterTask::of_this_process() {
  const char* const description = std::getenv(task_variable);
  return std::unique_ptr<ClusterTask>(description != nullptr ? new ClusterTask(description)
                                                             : nullptr);
}

// "map|reduce FIRST LAST THREADS MEMORY BUNDLE"
ClusterTask::ClusterTask(std::string_view description) {
  std::istringstream words{std::string(description)};
  std::string mode;
  std::getline(words >> mode >> first_ >> last_ >> threads_ >> memory_ >> std::ws, bundle_);
  maps_ = mode == "map";
  ::unsetenv(task_variable);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  // What the job's own code prints must not get among the blocks.
  out_ = sys::File::duplicate(STDOUT_FILENO, "the task's output", Error::Kind::output);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);

  ByteBuffer bytes;
  read_block(sys::File::open(bundle_ + "/manifest", O_RDONLY, Error::Kind::input), bytes);
  manifest_ = from_bytes<Manifest>(bytes.view());
  for (const auto& [name, value] : manifest_.environment) ::setenv(name.c_str(), value.c_str(), 1);
  // The launch directory matters only if a path is relative, and then that path is reported.
  std::error_code absent;
  std::filesystem::current_path(manifest_.launch_directory, absent);
  for (std::size_t split = first_; maps_ && split < last_; ++split)
    check_visible(manifest_.splits.at(split).file);
  check_visible(manifest_.shared_directory);
}

void ClusterTask::check_visible(const std::string& path) const {
  if (::access(path.c_str(), F_OK) == 0) return;
  throw Error(
      Error::Kind::input,
      to_text(
          "this worker cannot see ",
          quote((std::filesystem::path(manifest_.launch_directory) / path).native()),
          "; input and output must be on a file system that every node mounts at the same path"),
      path);
}

void ClusterTask::configure(Options& options) const {
  for (const auto& [key, value] : manifest_.config) options.config.set(key, value);
  options.threads = threads_;
  options.memory = std::max(memory_, min_memory);
}

std::string ClusterTask::shipped(const std::string& path) const {
  const auto number = std::ranges::find(manifest_.files, path) - manifest_.files.begin();
  return to_text(bundle_, "/files/", number, "/", std::filesystem::path(path).filename().native());
}

Runner ClusterTask::narrow(Plan& plan) {
  const bool map_only = plan.options.reducers == 0;
  if (!maps_) plan.options.reducers = 1;
  // It is never opened, but a job with subdirectories is refused unless its output is a directory.
  if (manifest_.output == Manifest::Output::part_files)
    plan.output = Output(manifest_.shared_directory);
  plan.options.on_warning = [this](std::string_view warning) {
    report_.warnings.emplace_back(warning);
  };
  return [this, map_only](const Plan& narrowed, JobContext& context) {
    run(narrowed, map_only, context);
    Stats stats = context.stats();
    send_report(stats);
    return stats;
  };
}

std::unique_ptr<Source> ClusterTask::open_splits(const Plan& plan, JobContext& context) const {
  const auto splits = std::span(manifest_.splits).subspan(first_, last_ - first_);
  std::vector<InputFile> files;
  std::vector<Piece> pieces;
  files.reserve(splits.size());  // The pieces point at them.
  for (const SplitInfo& split : splits) {
    if (split.begin == 0 || files.empty() || files.back().name != split.file) {
      InputFile& file = files.emplace_back(list_input(split.file, context.options()).files.at(0));
      file.source = split.source;
      file.size = split.file_size;
    }
    pieces.push_back({split.kind, &files.back(), split.begin, split.end});
  }
  auto source = split_source(std::move(files), std::move(pieces),
                             std::get<Files>(plan.inputs[0]).format.get(), *plan.program, context);
  source->origin.split = first_;
  return source;
}

// Made on first use. Spark may run a task several times, and only one attempt's files count.
const std::string& ClusterTask::attempt_directory() {
  if (attempt_directory_.empty()) {
    std::random_device random;
    attempt_directory_ = to_text(manifest_.shared_directory, "/", random(), "-", random());
    std::filesystem::create_directory(attempt_directory_);
  }
  return attempt_directory_;
}

void ClusterTask::write_output(Source& source, const Program& program, JobContext& context) {
  report_.first_part = first_;
  report_.parts = last_ - first_;
  report_.output = attempt_directory() + "/output";

  sys::File blocks;
  if (manifest_.output != Manifest::Output::part_files) {
    blocks = sys::File::open(report_.output, O_WRONLY | O_CREAT | O_EXCL, Error::Kind::output);
  }
  const auto store =
      blocks ? block_store(blocks, manifest_.output == Manifest::Output::text, std::nullopt)
             : directory_store({report_.output, false}, context);
  run_stages(source, program, *store, context);
  store->commit();
  if (!blocks) return;
  write_end(blocks);
  blocks.close();
}

void ClusterTask::run(const Plan& plan, bool map_only, JobContext& context) {
  const Program& program = *plan.program;
  if (manifest_.output == Manifest::Output::part_files) {
    report_.side_files = attempt_directory() + "/side";
    std::filesystem::create_directory(report_.side_files);
    context.work_output_path = std::filesystem::absolute(report_.side_files);
  }
  if (!maps_) {
    const auto source = block_source(
        sys::File::duplicate(STDIN_FILENO, "the shuffle", Error::Kind::input), context);
    return write_output(*source, *reduce_half(program, first_), context);
  }
  const auto source = open_splits(plan, context);
  if (map_only) return write_output(*source, program, context);
  const auto store = block_store(out_, false, std::uint64_t{first_} << 32);
  run_stages(*source, *map_half(program), *store, context);
  for (const Stats::Part& part : store->commit()) {
    context.workers()[0].counters.at("Spark", "Shuffled bytes") +=
        static_cast<std::int64_t>(part.bytes);
  }
}

void ClusterTask::send_report(const Stats& stats) {
  // Each half counts the other's steps too, where it only passes records on.
  const std::string_view other_half = maps_ ? "reduce_" : "map_";
  for (const auto& [name, total] : total_names)
    report_.totals.push_back(name.starts_with(other_half) ? 0 : stats.*total);
  for (const auto& [group, counters] : stats.counters.groups()) {
    for (const auto& [name, value] : counters) report_.counters.emplace_back(group, name, value);
  }
  write_block(out_, BlockHeader::report, 0, to_bytes(report_));
}

}  // namespace mrlocal::detail::spark
