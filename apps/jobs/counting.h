// What wordcount, count and grep share: the sum, the ranking options, and the chain of jobs.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrlocal/mrlocal.h"
#include "mrlocal/ranking.h"

namespace mrlocal::jobs {

struct CountingJob {
  using Key = std::string_view;
  using Value = std::int64_t;
  static void combine(Value& total, Value more) { total += more; }
};

template <class Job>
struct AtLeast : Job {
  void reduce(std::string_view key, auto& values, auto& out) const {
    if (*values.begin() >= min_count) out.emit(key, *values.begin());
  }
  std::int64_t min_count;
};

// Puts the most frequent keys in the report, if one is being made.
void report_top_keys(Driver& driver, const Counts& counts);
// The options for a job that ranks counts.
Options ranking_options(const Driver& driver);

class Counting {
 public:
  void declare_options(Command& command);

  // Counts the driver's input into its output. `options` are for the job that reads the input.
  template <class Job>
  void run(Driver& driver, const Job& job, const Options& options) const {
    if (min_count_ > 1) return count(driver, AtLeast<Job>{job, min_count_}, options);
    count(driver, job, options);
  }

 private:
  void count(Driver& driver, const auto& job, const Options& options) const {
    const Input input = driver.input();
    if (!needs_second_job(driver)) {
      driver.run(job, input, driver.output(), options);
      return;
    }
    driver.output().check(input, options);
    Counts counts;
    driver.run(job, input, counts, options);
    write(driver, counts);
  }

  bool needs_second_job(const Driver& driver) const;
  void write(Driver& driver, const Counts& counts) const;

  std::int64_t min_count_ = 1;
  bool by_count_ = false;
  std::size_t top_ = 0;
};

}  // namespace mrlocal::jobs
