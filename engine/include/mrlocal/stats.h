// What a job tells about itself, while it runs and afterwards.
//
//   const mrlocal::Stats stats = mrlocal::run(job, "books", "counts");
//   std::cout << stats.map_input_records << ' ' << stats.counters.get("Lines", "skipped");

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mrlocal {

enum class Phase { start, map, spill, shuffle, reduce, commit };
std::string_view name_of(Phase phase);

struct Progress {
  Phase phase = Phase::start;
  std::uint64_t done = 0;   // Bytes, or elements of a range, that this phase has been through.
  std::uint64_t total = 0;  // 0 if unknown, as with a pipe.
};

// A job's own counters, by group and name.
class Counters {
 public:
  using Group = std::map<std::string, std::int64_t, std::less<>>;

  // Starts the counter at 0 if it is new. The reference lasts as long as this object.
  std::int64_t& at(std::string_view group, std::string_view name);
  // 0 if the counter was never touched.
  std::int64_t get(std::string_view group, std::string_view name) const;
  const std::map<std::string, Group, std::less<>>& groups() const { return groups_; }

  Counters& operator+=(const Counters& other);

 private:
  std::map<std::string, Group, std::less<>> groups_;
};

// What the engine counts. The first four equal Hadoop's; the rest say what happened in this run.
struct Totals {
  std::uint64_t map_input_records = 0;
  std::uint64_t map_output_records = 0;
  std::uint64_t reduce_input_groups = 0;
  std::uint64_t reduce_output_records = 0;

  std::uint64_t combine_input_records = 0;
  std::uint64_t combine_output_records = 0;
  std::uint64_t reduce_input_records = 0;
  std::uint64_t spilled_records = 0;
  std::uint64_t spilled_bytes = 0;
  std::uint64_t dropped_lines = 0;  // Those over Options::max_line_length.
  std::uint64_t input_bytes = 0;    // After decoding.
  std::uint64_t input_files = 0;
  std::uint64_t hidden_files = 0;  // Skipped for their names.

  Totals& operator+=(const Totals& other);
};

inline constexpr std::pair<std::string_view, std::uint64_t Totals::*> total_names[] = {
    {"map_input_records", &Totals::map_input_records},
    {"map_output_records", &Totals::map_output_records},
    {"reduce_input_groups", &Totals::reduce_input_groups},
    {"reduce_output_records", &Totals::reduce_output_records},
    {"combine_input_records", &Totals::combine_input_records},
    {"combine_output_records", &Totals::combine_output_records},
    {"reduce_input_records", &Totals::reduce_input_records},
    {"spilled_records", &Totals::spilled_records},
    {"spilled_bytes", &Totals::spilled_bytes},
    {"dropped_lines", &Totals::dropped_lines},
    {"input_bytes", &Totals::input_bytes},
    {"input_files", &Totals::input_files},
    {"hidden_files", &Totals::hidden_files},
};

struct Stats : Totals {
  struct Part {
    std::string name;
    std::uint64_t bytes = 0;
  };
  // A stretch of time, in seconds since the job began.
  struct Span {
    Phase phase = Phase::start;
    double begin = 0;
    double end = 0;
  };

  Counters counters;
  bool map_only = false;
  std::vector<Part> parts;
  std::vector<Span> phases;
  std::vector<std::vector<Span>> workers;  // What each did. Spills lie inside other spans.
  std::size_t peak_memory = 0;             // The most that the job held of its budget.
  double seconds = 0;
};

}  // namespace mrlocal
