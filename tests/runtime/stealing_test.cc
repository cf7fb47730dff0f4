// A few costly records or groups reach many workers, and the output keeps its order.

#include <gtest/gtest.h>

#include <chrono>
#include <mutex>
#include <numeric>
#include <ranges>
#include <set>
#include <thread>

#include "runtime/job_context.h"
#include "support/jobs.h"

namespace mrlocal::testing {
namespace {

constexpr int count = 100;

// Notes the threads that do the costly work.
struct Costly {
  using Key = int;
  using Value = None;

  void work() const {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    threads->insert(std::this_thread::get_id());
  }
  std::shared_ptr<std::set<std::thread::id>> threads =
      std::make_shared<std::set<std::thread::id>>();
};

struct CostlyLines : Costly {
  void map(std::string_view line, auto& out) const {
    work();
    out.emit(parse_number<int>(line).value_or(-1), {});
  }
};

struct CostlyBlocks : Costly {
  void map_block(std::string_view text, auto& out) const {
    for_each_line(text, [&](std::string_view line) { CostlyLines{*this}.map(line, out); });
  }
};

struct CostlyElements : Costly {
  using Input = int;
  void map(int i, auto& out) const {
    work();
    out.emit(i, {});
  }
};

struct CostlyPairs : Costly {
  using Input = std::pair<int, None>;
  void map(const Input& pair, auto& out) const { CostlyElements{*this}.map(pair.first, out); }
};

struct CostlyGroups : Costly {
  using Input = int;
  void map(int i, auto& out) const { out.emit(i, {}); }
  void reduce(int key, auto& /*values*/, auto& out) const { CostlyElements{*this}.map(key, out); }
};

std::string numbered_lines() {
  std::string lines;
  for (int i = 0; i < count; ++i) lines += to_text(i, "\n");
  return lines;
}

void expect_shared(const auto& job, const auto& input, int reducers) {
  Options options;
  options.threads = 8;
  options.reducers = reducers;
  options.chunk_size = 1 << 16;  // All input is one chunk.
  EXPECT_EQ(output_of(job, input, options), numbered_lines());
  EXPECT_GT(job.threads->size(), 2);
}

TEST(Stealing, SharesOutOneChunkOfAnyKindOfInput) {
  const std::string lines = numbered_lines();
  ResultOf<CostlyElements> pairs;
  run(CostlyElements{}, std::views::iota(0, count), pairs);
  for (const int reducers : {0, 1}) {
    SCOPED_TRACE(reducers);
    expect_shared(CostlyLines{}, Input::text(lines), reducers);
    expect_shared(CostlyBlocks{}, Input::text(lines), reducers);
    expect_shared(CostlyElements{}, std::views::iota(0, count), reducers);
    expect_shared(CostlyPairs{}, pairs, reducers);
  }
}

TEST(Stealing, SharesOutTheGroupsOfOneRange) {
  expect_shared(CostlyGroups{}, std::views::iota(0, count), 1);
}

// Each key's values are packed into a few records. The first groups are costly, so that the rest
// are shared out; and so are the last, so that what was stolen is shared out again.
struct CostlyPackedGroups {
  using Input = int;
  using Key = int;
  using Value = int;
  static constexpr int keys = 1000;
  static constexpr int values_per_key = 16;

  void map(int i, auto& out) const { out.emit(i / values_per_key, 1); }
  void reduce(int key, auto& values, auto& out) const {
    if (key < 10 || key >= keys - 50) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    out.emit(key, std::accumulate(values.begin(), values.end(), 0));
  }
};

TEST(Stealing, KeepsTheOrderOfGroupsWhoseValuesArePacked) {
  using Job = CostlyPackedGroups;
  std::string expected;
  for (int key = 0; key < Job::keys; ++key)
    expected += to_text(key, "\t", Job::values_per_key, "\n");
  const auto input = std::views::iota(0, Job::keys * Job::values_per_key);
  Options options;
  for (const int threads : {2, 3, 8}) {
    options.threads = threads;
    EXPECT_EQ(output_of(Job{}, input, options), expected);
  }
}

// A worker that waits for an inner loop may be in the middle of a batch.
TEST(Stealing, AWorkerStartsNoOtherStepWhileItWaitsForAnInnerLoop) {
  Options options;
  options.threads = 8;
  detail::JobContext context(options);
  detail::WorkerPool& workers = context.workers();
  std::vector<std::atomic<int>> steps_open(workers.size());
  const auto nap = [] { std::this_thread::sleep_for(std::chrono::microseconds(200)); };
  for (int round = 0; round < 100; ++round) {
    workers.for_each(3, [&](std::size_t, detail::WorkerState&) {
      workers.for_each(3, [&](std::size_t, detail::WorkerState& worker) {
        EXPECT_EQ(steps_open[worker.index]++, 0);
        workers.for_each(3, [&](std::size_t, detail::WorkerState&) { nap(); });
        --steps_open[worker.index];
      });
    });
  }
}

TEST(Stealing, NestedLoopsTogetherKeepToTheLimitOnWorkers) {
  Options options;
  options.threads = 8;
  detail::JobContext context(options);
  detail::WorkerPool& workers = context.workers();
  workers.limit_to(3);
  std::atomic<int> running = 0;
  std::atomic<int> done = 0;
  workers.for_each(10, [&](std::size_t, detail::WorkerState&) {
    workers.for_each(10, [&](std::size_t, detail::WorkerState&) {
      EXPECT_LE(++running, 3);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      --running;
      ++done;
    });
  });
  EXPECT_EQ(done, 100);
}

struct FailsLate : CostlyElements {
  void map(int i, auto& out) const {
    if (i == count - 1) out.fail("the last one");
    CostlyElements::map(i, out);
  }
};

TEST(Stealing, AFailureInStolenWorkFailsTheJob) {
  EXPECT_STREQ(error_of([] { expect_shared(FailsLate{}, std::views::iota(0, count), 0); }).what(),
               "the last one");
}

}  // namespace
}  // namespace mrlocal::testing
