#include "cli/common_options.h"

#include "cli/parser.h"
#include "mrlocal/hadoop.h"

namespace mrlocal::detail {
namespace {

using Value = const std::string&;

Compression parse_codec(Value name) {
  if (name == "gz" || name == "gzip") return Compression::gzip;
  if (name == "bz2" || name == "bzip2") return Compression::bzip2;
  if (name == "zst" || name == "zstd") return Compression::zstd;
  throw Error(Error::Kind::usage, quote(name) + " is not gz, bz2 or zst");
}

std::size_t find_equals(Value assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw Error(Error::Kind::usage, quote(assignment) + " is not of the form key=value");
  }
  return equals;
}

void define(Value assignment, Options& options) {
  const std::size_t equals = find_equals(assignment);
  const std::string key = assignment.substr(0, equals);
  if (equals + 1 == assignment.size())
    options.on_warning(key + " is empty, so its default applies");
  options.config.set(key, assignment.substr(equals + 1));
}

}  // namespace

bool is_configuration(const Command::Option& option) {
  return option.names == "-D" || option.names == "-conf";
}

std::vector<Command::Option> common_options(Settings& settings) {
  Options& options = settings.options;
  const auto set = [](bool& target, bool value) {
    return [&target, value](Value) { target = value; };
  };
  const auto keep = [](std::string& target) { return [&target](Value text) { target = text; }; };
  return {
      {"-j, --threads", "N", "Worker threads. Default: the cores that this process may use.",
       [&](Value text) { options.threads = Command::number(text, 1); }},
      {"-r, --reducers", "N", "The number of part files. Default 1; 0 is map-only.",
       [&](Value text) { options.reducers = Command::number(text, 0); }},
      {"--memory", "SIZE",
       "Spill to disk to stay inside SIZE, such as 512M. Default: half of what the machine and the "
       "cgroup allow.",
       [&](Value text) { options.memory = parse_size(text); }},
      {"--temp-dir", "DIR", "Where to spill. Default: beside OUTPUT, or else $TMPDIR or /var/tmp.",
       keep(options.temp_dir)},
      {"--encoding", "NAME",
       "The input's encoding, such as gbk, big5, shift_jis or latin1. Default UTF-8. A file's own "
       "byte-order mark overrides it.",
       keep(options.encoding)},
      {"--hidden", "", "Also read names that start with _ or . in directories and globs.",
       set(options.hidden, true)},
      {"--no-mmap", "", "Read files, and do not map them.", set(options.mmap, false)},
      {"--compress", "gz|bz2|zst", "Compress the parts.",
       [&](Value text) { options.compression = parse_codec(text); }},
      {"--overwrite", "", "Replace an earlier job's output, once this one has succeeded.",
       set(options.overwrite, true)},
      {"--no-sync", "", "Do not wait for the output to reach the disk.", set(options.sync, false)},
      {"--report", "FILE", "Write a .json or .html report of the job.", keep(settings.report)},
      {"-D", "KEY=VALUE", "Set a Hadoop configuration key.",
       [&](Value text) { define(text, options); }},
      {"-conf", "FILE", "Load a Hadoop XML configuration file.",
       [&](Value text) { load_xml(text, options); }},
      {"--spark", "URL",
       "Run on this Spark cluster. Input and output must be on a file system that all its nodes "
       "mount.",
       keep(settings.cluster.url)},
      {"--spark-conf", "KEY=VALUE", "A setting for Spark.",
       [&](Value text) {
         find_equals(text);
         settings.cluster.settings.push_back(text);
       }},
      {"-fs, -jt", "URI", "", [](Value) {}},
      {"-q, --quiet", "", "Print no progress and no summary. Warnings stay.",
       set(settings.quiet, true)},
      {"-v, --verbose", "", "Print all counters, as Hadoop does.", set(settings.verbose, true)},
      {"-h, --help", "", "Print this help.", nullptr},
      {"--version", "", "Print the version.", nullptr},
      {"--describe", "manual|common|names", "", nullptr},
  };
}

}  // namespace mrlocal::detail
