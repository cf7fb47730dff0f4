#include "cli/common_options.h"

#include <utility>

#include "cli/parser.h"
#include "mrlocal/hadoop.h"

namespace mrlocal::detail {
namespace {

using Value = const std::string&;

Compression parse_codec(Value name) {
  if (name == "gz" || name == "gzip") return Compression::gzip;
  if (name == "bz2" || name == "bzip2") return Compression::bzip2;
  if (name == "zst" || name == "zstd") return Compression::zstd;
  if (name == "snappy") return Compression::snappy;
  if (name == "lz4") return Compression::lz4;
  throw Error(Error::Kind::usage, quote(name) + " is not gz, bz2, zst, snappy or lz4");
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

// NAME or GLOB=NAME.
void add_encoding(Value text, Settings& settings) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos) {
    if (std::exchange(settings.names_encoding, true) && settings.options.encoding != text) {
      throw Error(Error::Kind::usage,
                  to_text("both ", quote(settings.options.encoding), " and ", quote(text),
                          " are given for all files; name some files' as 'GLOB=NAME'"));
    }
    settings.options.encoding = text;
  } else if (equals == 0 || equals + 1 == text.size()) {
    throw Error(Error::Kind::usage, quote(text) + " is not of the form NAME or GLOB=NAME");
  } else {
    settings.options.file_encodings.push_back({text.substr(0, equals), text.substr(equals + 1)});
  }
}

void add_spark_setting(Value assignment, std::vector<std::string>& settings) {
  const std::string key = assignment.substr(0, find_equals(assignment) + 1);
  for (const std::string& earlier : settings) {
    if (earlier.starts_with(key) && earlier != assignment)
      throw Error(Error::Kind::usage, quote(key) + " is given twice, with different values");
  }
  settings.push_back(assignment);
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
  constexpr Command::Repeats once = Command::Repeats::refused;
  return {
      {"-j, --threads", "N", "Worker threads. Default: the cores that this process may use.",
       [&](Value text) { options.threads = Command::number(text, 1); }, once},
      {"-r, --reducers", "N", "The number of part files. Default 1; 0 is map-only.",
       [&](Value text) { options.reducers = Command::number(text, 0); }, once},
      {"--memory", "SIZE",
       "Spill to disk to stay inside SIZE, such as 512M. Default: half of what the machine and the "
       "cgroup allow.",
       [&](Value text) { options.memory = parse_size(text); }, once},
      {"--temp-dir", "DIR", "Where to spill. Default: beside OUTPUT, or else $TMPDIR or /var/tmp.",
       keep(options.temp_dir), once},
      {"--encoding", "[GLOB=]NAME",
       "The input's encoding, such as gbk, big5, shift_jis or latin1. Default UTF-8. With GLOB, "
       "that of the files that match; give it once for each. A byte-order mark overrides it.",
       [&](Value text) { add_encoding(text, settings); }},
      {"--hidden", "", "Also read names that start with _ or . in directories and globs.",
       set(options.hidden, true)},
      {"--no-mmap", "", "Read files, and do not map them.", set(options.mmap, false)},
      {"--compress", "gz|bz2|zst|snappy|lz4", "Compress the parts.",
       [&](Value text) { options.compression = parse_codec(text); }, once},
      {"--overwrite", "", "Replace an earlier job's output, once this one has succeeded.",
       set(options.overwrite, true)},
      {"--no-sync", "", "Do not wait for the output to reach the disk.", set(options.sync, false)},
      {"--report", "FILE", "Write a .json or .html report of the job.",
       [&](Value path) {
         settings.report = path;
         options.excluded_files.push_back(path);
       },
       once},
      {"-D", "KEY=VALUE", "Set a Hadoop configuration key. The last value for a key wins.",
       [&](Value text) { define(text, options); }},
      {"-conf", "FILE", "Load a Hadoop XML configuration file.",
       [&](Value text) { load_xml(text, options); }},
      {"--spark", "URL",
       "Run on this Spark cluster, if the job can. Input and output must be on a file system that "
       "all its nodes mount.",
       keep(settings.cluster.url), once},
      {"--spark-conf", "KEY=VALUE", "A setting for Spark.",
       [&](Value text) { add_spark_setting(text, settings.cluster.settings); }},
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
