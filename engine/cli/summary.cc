#include "cli/summary.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "mrlocal/text.h"

namespace mrlocal::detail {
namespace {

std::string count_of(std::uint64_t count, std::string_view noun) {
  return to_text(count, " ", noun, count == 1 ? "" : "s");
}

std::uint64_t bytes_written(const Stats& stats) {
  std::uint64_t bytes = 0;
  for (const Stats::Part& part : stats.parts) bytes += part.bytes;
  return bytes;
}

}  // namespace

std::string summary_line(std::span<const Stats> jobs, const Stats& last, std::string_view output,
                         double seconds) {
  const Stats& reader = *std::ranges::max_element(jobs, {}, &Stats::input_bytes);

  std::string line = "read " + count_of(reader.map_input_records, "record");
  if (reader.input_files > 0) {
    line += to_text(" (", size_text(reader.input_bytes), ") from ",
                    count_of(reader.input_files, "file"));
  }
  std::uint64_t spilled = 0;
  for (const Stats& job : jobs) spilled += job.spilled_bytes;
  if (spilled > 0) line += ", spilled " + size_text(spilled);
  if (!output.empty()) {
    line += to_text(
        ", wrote ",
        count_of(last.map_only ? last.map_output_records : last.reduce_output_records, "record"),
        " (", size_text(bytes_written(last)), ") to ", output);
  }
  return to_text(line, " in ", std::ceil(seconds * 1000) / 1000, " s");
}

std::string counters_text(const Stats& stats) {
  std::string text;
  std::size_t count = 0;
  const auto group = [&](std::string_view name) { text += to_text("\n\t", name); };
  const auto counter = [&](std::string_view name, auto value) {
    text += to_text("\n\t\t", name, "=", value);
    ++count;
  };

  group("Map-Reduce Framework");
  counter("Map input records", stats.map_input_records);
  counter("Map output records", stats.map_output_records);
  if (!stats.map_only) {
    counter("Combine input records", stats.combine_input_records);
    counter("Combine output records", stats.combine_output_records);
    counter("Reduce input groups", stats.reduce_input_groups);
    counter("Reduce input records", stats.reduce_input_records);
    counter("Reduce output records", stats.reduce_output_records);
  }
  counter("Spilled Records", stats.spilled_records);
  for (const auto& [name, counters] : stats.counters.groups()) {
    group(name);
    for (const auto& [label, value] : counters) counter(label, value);
  }
  group("File Input Format Counters ");
  counter("Bytes Read", stats.input_bytes);
  group("File Output Format Counters ");
  counter("Bytes Written", bytes_written(stats));
  return to_text("Counters: ", count, text);
}

}  // namespace mrlocal::detail
