#include "streaming/setup.h"

#include <strings.h>

#include <algorithm>
#include <initializer_list>
#include <limits>

namespace mrlocal::streaming {
namespace {

// The last part of one of Hadoop's class names; else nothing.
std::string_view hadoop_class(std::string_view name) {
  const bool is_hadoops = name.starts_with("org.apache.hadoop.") || name.find('.') == name.npos;
  return is_hadoops ? name.substr(name.rfind('.') + 1) : "";
}

// Returns which of the classes it is. No name means the first.
std::string_view choose_class(std::string_view what, std::string_view name,
                              std::initializer_list<std::string_view> known) {
  if (name.empty()) return *known.begin();
  const auto* const found = std::ranges::find(known, hadoop_class(trim(name)));
  if (found != known.end()) return *found;
  throw Error(Error::Kind::usage, to_text("mrlocal does not have the ", what, " ", name,
                                          "; it has ", std::vector(known)));
}

// The configuration keys that Streaming reads for itself.
struct Keys {
  // Those of the lines that go to or come from a script.
  struct Stream {
    std::string io, separator, key_fields;
  };

  std::string add(std::string key) { return all.emplace_back(std::move(key)); }
  Stream add_stream(const std::string& name) {
    return {add("stream." + name), add("stream." + name + ".field.separator"),
            add("stream.num." + name + ".key.fields")};
  }

  std::vector<std::string> all;
  std::string most_unique = add("aggregate.max.num.unique.values");
  std::string old_input_format = add("mapred.input.format.class");
  std::string input_format = add("mapreduce.job.inputformat.class");
  std::string old_output_format = add("mapred.output.format.class");
  std::string output_format = add("mapreduce.job.outputformat.class");
  std::string old_partitioner = add("mapred.partitioner.class");
  std::string partitioner = add("mapreduce.job.partitioner.class");
  std::string comparator = add("mapreduce.job.output.key.comparator.class");
  std::string largest_split = add("mapreduce.input.fileinputformat.split.maxsize");
  std::string input_separator = add("mapreduce.input.keyvaluelinerecordreader.key.value.separator");
  std::string lines_per_map = add("mapreduce.input.lineinputformat.linespermap");
  std::string field_separator = add("mapreduce.map.output.key.field.separator");
  std::string order = add("mapreduce.partition.keycomparator.options");
  std::string partition_fields = add("mapreduce.partition.keypartitioner.options");
  std::string partition_field_count = add("num.key.fields.for.partition");
  std::string patience = add("stream.joindelay.milli");
  std::string ignores_key = add("stream.map.input.ignoreKey");
  std::string failure_is_fatal = add("stream.non.zero.exit.is.failure");
  std::string reporter_prefix = add("stream.stderr.reporter.prefix");
  Stream to_mapper = add_stream("map.input");
  Stream from_mapper = add_stream("map.output");
  Stream to_reducer = add_stream("reduce.input");
  Stream from_reducer = add_stream("reduce.output");
};

class SetupMaker {
 public:
  SetupMaker(const Arguments& arguments, const ShippedFiles& shipped, TaskDirectories& directories,
             Driver& driver)
      : arguments_(arguments),
        shipped_(shipped),
        driver_(driver),
        options_(driver.options()),
        config_(options_.config) {
    setup_.directories = &directories;
  }

  Setup make() {
    read_input_format();
    read_output_format();
    read_commands();
    read_framing();
    read_key_fields();
    setup_.environment = arguments_.environment;
    setup_.reporter_prefix = config_.get(keys_.reporter_prefix, "reporter:");
    setup_.failure_is_fatal = config_.get(keys_.failure_is_fatal, true);
    setup_.patience = std::chrono::milliseconds(config_.get<std::uint32_t>(keys_.patience, 10'000));
    if (setup_.patience.count() == 0) setup_.patience = std::chrono::years(100);  // As in Hadoop.
    setup_.memory = options_.memory;
    setup_.temp_dir = options_.temp_dir;
    setup_.most_unique = config_.get(keys_.most_unique, std::numeric_limits<std::int64_t>::max());
    return std::move(setup_);
  }

 private:
  std::string chosen(const std::string& option, std::string_view old_key,
                     std::string_view key) const {
    return option.empty() ? config_.get(old_key, config_.get(key, "")) : option;
  }

  void warn_if_set(std::string_view key, std::string_view needs) const {
    if (config_.get(key)) driver_.warn(to_text(key, " does nothing without ", needs));
  }

  void read_input_format() {
    const std::string_view format = choose_class(
        "input format", chosen(arguments_.input_format, keys_.old_input_format, keys_.input_format),
        {"TextInputFormat", "KeyValueTextInputFormat", "NLineInputFormat", "CombineTextInputFormat",
         "SequenceFileInputFormat", "SequenceFileAsTextInputFormat"});
    if (format == "KeyValueTextInputFormat") {
      setup_.input_keys = InputKeys::first_field;
      setup_.input.separator = config_.get(keys_.input_separator, "\t");
      options_.record_delimiter.clear();
    } else {
      warn_if_set(keys_.input_separator, "-inputformat KeyValueTextInputFormat");
    }
    if (format.starts_with("SequenceFile")) {
      setup_.input_keys = InputKeys::first_field;
      options_.record_delimiter.clear();
    }
    options_.combine_files = format == "CombineTextInputFormat";
    if (options_.combine_files) {
      options_.split_size = config_.get(keys_.largest_split, options_.split_size);
    } else if (config_.get(keys_.largest_split)) {
      driver_.warn("Streaming ignores split.maxsize, as in Hadoop; set fs.local.block.size");
    }
    if (format == "NLineInputFormat") {
      options_.split_records = std::max(config_.get(keys_.lines_per_map, 1U), 1U);
    } else {
      warn_if_set(keys_.lines_per_map,
                  "-inputformat org.apache.hadoop.mapred.lib.NLineInputFormat");
    }
    setup_.mapper_gets_keys = !config_.get(keys_.ignores_key, format == "TextInputFormat");
    setup_.one_record_per_call = !options_.record_delimiter.empty() || options_.max_line_length > 0;
  }

  void read_output_format() {
    setup_.writes_sequences =
        choose_class("output format",
                     chosen(arguments_.output_format, keys_.old_output_format, keys_.output_format),
                     {"TextOutputFormat", "SequenceFileOutputFormat"}) != "TextOutputFormat";
  }

  std::optional<Script> script(const std::string& role, const std::string& command,
                               std::string_view identity) const {
    if (command.empty() || (command.starts_with("org.") && hadoop_class(command) == identity))
      return std::nullopt;
    if (const std::string words = show_words_cut_at_quotes(command); !words.empty())
      driver_.warn(to_text("as in Hadoop, a quote ends a word, so the ", role, " is run as ", words,
                           "; put the quotes around the whole word"));
    return Script(role, command, shipped_);
  }

  void read_commands() {
    setup_.mapper = script("mapper", arguments_.mapper, "IdentityMapper");
    if (arguments_.reducer == "NONE") options_.reducers = 0;
    setup_.reducers = options_.reducers;
    if (options_.reducers == 0) return;
    setup_.aggregates = ::strcasecmp(arguments_.reducer.c_str(), "aggregate") == 0 ||
                        hadoop_class(arguments_.reducer) == "ValueAggregatorReducer";
    if (setup_.aggregates) return;
    setup_.combiner = script("combiner", arguments_.combiner, "IdentityReducer");
    setup_.reducer = script("reducer", arguments_.reducer, "IdentityReducer");
  }

  LineFormat line_format(const Keys::Stream& stream) const {
    const std::string io = arguments_.io.empty() ? config_.get(stream.io, "") : arguments_.io;
    if (io == "rawbytes" || io == "typedbytes")
      throw Error(Error::Kind::usage,
                  "mrlocal does not have " + io + " streams; it has text and keyonlytext");
    return {.separator = config_.get(stream.separator, "\t"),
            .key_fields = config_.get<std::size_t>(stream.key_fields, 1),
            .key_only = io == "keyonlytext"};
  }

  void read_framing() {
    setup_.to_mapper = line_format(keys_.to_mapper);
    setup_.from_mapper = line_format(keys_.from_mapper);
    setup_.to_reducer = line_format(keys_.to_reducer);
    setup_.from_reducer = line_format(keys_.from_reducer);
    const bool has_no_values =
        setup_.reducer ? setup_.from_reducer.key_only
                       : setup_.mapper && setup_.from_mapper.key_only && !setup_.aggregates;
    if (has_no_values) options_.separator.clear();
  }

  void read_key_fields() {
    const std::string separator = config_.get(keys_.field_separator, "\t");
    if (choose_class("comparator", config_.get(keys_.comparator, ""),
                     {"Text$Comparator", "KeyFieldBasedComparator"}) == "KeyFieldBasedComparator") {
      setup_.comparator.emplace(config_.get(keys_.order, ""), separator);
    } else {
      warn_if_set(keys_.order, to_text("-D ", keys_.comparator,
                                       "=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"));
    }

    if (choose_class(
            "partitioner", chosen(arguments_.partitioner, keys_.old_partitioner, keys_.partitioner),
            {"HashPartitioner", "KeyFieldBasedPartitioner"}) == "KeyFieldBasedPartitioner") {
      const int count = config_.get(keys_.partition_field_count, 0);
      setup_.partitioner.emplace(
          count > 0 ? to_text("-k1,", count) : config_.get(keys_.partition_fields, ""), separator);
    } else {
      for (const std::string_view key : {keys_.partition_fields, keys_.partition_field_count}) {
        warn_if_set(key, "-partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner");
      }
    }
    warn_of_missing_fields(setup_.comparator, separator);
    warn_of_missing_fields(setup_.partitioner, separator);
  }

  // The classic mistake, which Hadoop lets pass: a key has only as many fields as the mapper's is
  // told to.
  void warn_of_missing_fields(const std::optional<KeyFields>& fields,
                              std::string_view separator) const {
    const LineFormat& format = setup_.from_mapper;
    if (!fields || !setup_.mapper || format.key_only || format.separator != separator ||
        fields->last_field() <= format.key_fields)
      return;
    driver_.warn(
        to_text("-k", fields->last_field(),
                " names a field that no key has; pass -D stream.num.map.output.key.fields=",
                fields->last_field()));
  }

  const Keys keys_;
  const Arguments& arguments_;
  const ShippedFiles& shipped_;
  Driver& driver_;
  Options& options_;
  const Configuration& config_;
  Setup setup_;
};

}  // namespace

std::vector<std::string> streaming_keys() { return Keys().all; }

Setup make_setup(const Arguments& arguments, const ShippedFiles& shipped,
                 TaskDirectories& directories, Driver& driver) {
  return SetupMaker(arguments, shipped, directories, driver).make();
}

}  // namespace mrlocal::streaming
