#include "spark/cluster_job.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "input/record_format.h"
#include "mrlocal/file_tree.h"
#include "mrlocal/hadoop.h"
#include "mrlocal/text.h"
#include "output/staging.h"
#include "stages/job.h"

namespace mrlocal::detail::spark {
namespace {

[[noreturn]] void refuse(std::string_view reason) {
  throw Error(Error::Kind::usage, to_text("this job cannot run on Spark: ", reason));
}

Manifest describe(const Plan& plan, std::span<const InputFile> files, JobContext& context) {
  Manifest manifest;
  manifest.launch_directory = std::filesystem::current_path();
  const auto* const output = std::get_if<Output>(&plan.output);
  manifest.output = output == nullptr ? Manifest::Output::records
                    : std::holds_alternative<std::string>(output->target())
                        ? Manifest::Output::part_files
                        : Manifest::Output::text;
  for (const std::string& key : plan.options.config.keys())
    manifest.config[key] = plan.options.config.get(key, "");
  for (const char* const name :
       {HadoopPaths::root_variable, HadoopPaths::command_variable, "HADOOP_USER_NAME"}) {
    if (const char* const value = std::getenv(name)) manifest.environment[name] = value;
  }
  for (const InputFile& file : files) {
    if (file.kind == InputFile::Kind::text || file.is_standard_input || !file.is_on_disk) {
      refuse(quote(file.name) + " is not a file that the workers can open");
    }
  }
  const InputFormat* const named = std::get<Files>(plan.inputs[0]).format.get();
  const DefaultFormat by_options(plan.options);
  for (const Piece& piece : plan_splits(files, named != nullptr ? *named : by_options, context)) {
    const InputFile& file = *piece.file;
    manifest.splits.push_back(
        {file.name, file.source, file.size, piece.kind, piece.begin, piece.end});
  }
  return manifest;
}

void add_counts(const Report& report, WorkerState& worker) {
  for (std::size_t i = 0; const auto& [name, total] : total_names)
    worker.totals.*total += report.totals[i++];
  for (const auto& [group, name, value] : report.counters) worker.counters.at(group, name) += value;
}

void take_output(const Report& report, const Manifest& manifest, const Options& options,
                 PartStore& store) {
  if (manifest.output == Manifest::Output::part_files) {
    for (std::size_t i = 0; i < report.parts; ++i)
      store.adopt(report.first_part + i, report.output + "/" + part_name(i, options));
    return;
  }
  const auto file = sys::File::open(report.output, O_RDONLY, Error::Kind::output);
  ByteBuffer block;
  while (const auto header = read_block(file, block))
    store.write(report.first_part + header->part, block.view(), header->tag);
  for (std::size_t i = 0; i < report.parts; ++i) store.close(report.first_part + i);
}

// Runs the job on the cluster, and moves what its tasks wrote into `store`.
void run_on(const Cluster& cluster, const Plan& plan, OpenJob& job, JobContext& context) {
  PartStore& store = *job.store;
  Manifest manifest = describe(plan, job.files[0], context);
  const Staging shared(OutputPath(cluster.output, false));
  manifest.shared_directory = shared.path();
  manifest.files = cluster.files;
  context.enter(Phase::map);
  std::vector<Report> reports = submit(cluster, manifest, context);

  const auto reducers = static_cast<std::size_t>(plan.options.reducers);
  store.open(reducers > 0 ? reducers : manifest.splits.size());
  std::ranges::sort(reports, {}, &Report::first_part);
  absl::flat_hash_set<std::string> warned;
  for (const Report& report : reports) {
    context.check();
    add_counts(report, context.workers()[0]);
    for (const std::string& warning : report.warnings) {
      if (warned.insert(warning).second) context.warn(warning);
    }
    if (report.parts > 0) take_output(report, manifest, plan.options, store);
  }
  // After the parts, so that a file with the name of one is refused.
  for (const Report& report : reports) {
    if (!report.side_files.empty()) merge_tree(report.side_files, store.work_path());
  }
}

}  // namespace

Runner cluster_runner(const Plan& plan, Cluster cluster) {
  if (plan.inputs.size() != 1) refuse("it has several inputs, each read in its own way");
  if (!std::holds_alternative<Files>(plan.inputs[0])) refuse("it reads no files");
  if (plan.options.combine_files) refuse("it combines files into splits");
  if (plan.options.header)
    refuse("its parts may start with a header, which only some tasks would see; leave out --spark");
  if (plan.options.total_order && plan.options.reducers > 1)
    refuse("a total order across several parts needs all keys in one place; pass -r 1");
  return [cluster = std::move(cluster)](const Plan& planned, JobContext& context) {
    OpenJob job(planned, context);
    run_on(cluster, planned, job, context);
    return job.commit();
  };
}

}  // namespace mrlocal::detail::spark
