// States and dense keys give what a std::map gives, whatever the threads, parts and memory.

#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "support/files.h"
#include "support/jobs.h"

namespace mrlocal::testing {
namespace {

using ::testing::HasSubstr;
using Pairs = std::vector<std::pair<int, int>>;

Pairs random_pairs(Random& random, std::size_t count, std::size_t keys, std::size_t values) {
  Pairs pairs(count);
  for (auto& [key, value] : pairs)
    key = static_cast<int>(random.below(keys)), value = static_cast<int>(random.below(values));
  return pairs;
}

struct EmitPair {
  using Key = int;
  using Value = int;
  void map(const std::pair<int, int>& pair, auto& out) const { out.emit(pair.first, pair.second); }
};

struct Distinct : EmitPair {
  using State = absl::flat_hash_set<int>;
  static void add(State& seen, int value) { seen.insert(value); }
  static void merge(State& seen, State&& more) { seen.merge(more); }
};

struct CountDistinct : Distinct {
  using OutValue = std::size_t;
  void finish(int key, State& seen, auto& out) const { out.emit(key, seen.size()); }
};

// A fold with no identity: a total that started at zero would show.
struct DenseLowest : EmitPair {
  std::size_t key_count;
  static void combine(int& lowest, int more) { lowest = std::min(lowest, more); }
};

struct DenseTally : EmitPair {
  using State = std::array<std::int64_t, 2>;
  std::size_t key_count;
  static void add(State& tally, int value) { merge(tally, {1, value}); }
  static void merge(State& tally, State&& more) { tally[0] += more[0], tally[1] += more[1]; }
};

template <class Job>
auto result_of(Job job, const Pairs& pairs, const Options& options, Stats* stats = nullptr) {
  ResultOf<Job> result;
  const Stats made = run(job, pairs, result, options);
  EXPECT_EQ(made.map_output_records, pairs.size());
  if (stats != nullptr) *stats = made;
  std::map all(result.begin(), result.end());
  EXPECT_EQ(all.size(), result.size());
  if (options.reducers == 1) {
    EXPECT_TRUE(std::equal(all.begin(), all.end(), result.begin(),
                           [](auto& a, auto& b) { return a.first == b.first; }));
  }
  return all;
}

auto naive(const Pairs& pairs, auto measure) {
  std::map<int, std::vector<int>> groups;
  for (const auto& [key, value] : pairs) groups[key].push_back(value);
  std::map<int, decltype(measure(groups[0]))> measured;
  for (const auto& [key, values] : groups) measured[key] = measure(values);
  return measured;
}

Distinct::State set_of(const std::vector<int>& values) { return {values.begin(), values.end()}; }
int lowest_of(const std::vector<int>& values) { return std::ranges::min(values); }

TEST(Combining, EqualsTheNaiveResultAcrossThreadsPartsAndBudgets) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto keys = random.pick<std::size_t>({1, 300, 200'000, 3'000'000});
    const Pairs pairs = random_pairs(random, random.pick<std::size_t>({0, 50, 60'000}), keys, 999);
    Options options;
    options.threads = random.pick({1, 2, 8});
    options.reducers = random.pick({1, 1, 5});
    options.memory = random.pick<std::size_t>({0, min_memory});
    options.chunk_size = random.pick<std::size_t>({0, 7});
    EXPECT_TRUE(result_of(Distinct{}, pairs, options) == naive(pairs, set_of));
    EXPECT_TRUE(result_of(DenseLowest{{}, keys}, pairs, options) == naive(pairs, lowest_of));
    EXPECT_TRUE(result_of(DenseTally{{}, keys}, pairs, options) == naive(pairs, [](auto& values) {
                  return DenseTally::State{std::ssize(values),
                                           std::accumulate(values.begin(), values.end(), 0)};
                }));
  }
}

TEST(Combining, StatesSpillAndMerge) {
  Random random(1);
  Options options;
  options.threads = 2;
  options.memory = min_memory;
  for (const std::size_t keys : {40U, 200'000U}) {
    const Pairs pairs = random_pairs(random, keys == 40 ? 3'000'000 : 1'500'000, keys, 1 << 30);
    Stats stats;
    EXPECT_TRUE(result_of(CountDistinct{}, pairs, options, &stats) ==
                naive(pairs, [](auto& values) { return set_of(values).size(); }));
    EXPECT_GT(stats.spilled_records, 0);
  }
}

TEST(Combining, ValuesThatWaitForTheSortJoinThoseThatWereFolded) {
  Random random(3);
  Options options;
  options.threads = 2;
  // The sets of the first keep growing, and the keys of the second hardly repeat.
  for (const std::size_t keys : {50U, 1U << 30}) {
    const Pairs pairs = random_pairs(random, keys == 50 ? 2'500'000 : 300'000, keys, 1 << 20);
    Stats stats;
    EXPECT_TRUE(result_of(CountDistinct{}, pairs, options, &stats) ==
                naive(pairs, [](auto& values) { return set_of(values).size(); }));
    EXPECT_GT(stats.combine_input_records, 0);
    EXPECT_LT(stats.combine_input_records, pairs.size() / 10 * 9);
  }
}

// As a sketch does when it stops being sparse.
struct Swell : EmitPair {
  using State = std::vector<char>;
  using OutValue = std::size_t;
  static void add(State& bytes, int size) {
    bytes.resize(std::max(bytes.size(), static_cast<std::size_t>(size)));
  }
  static void merge(State& bytes, State&& more) { add(bytes, static_cast<int>(more.size())); }
  void finish(int key, State& bytes, auto& out) const { out.emit(key, bytes.size()); }
};

TEST(Combining, StatesThatAllGrowAtOnceStayInsideTheBudget) {
  Pairs pairs;
  for (int i = 0; i < 21'000; ++i) pairs.emplace_back(i % 1000, i < 20'000 ? 1 : 30'000);
  Options options;
  options.threads = 1;
  options.memory = min_memory;
  Stats stats;
  EXPECT_TRUE(result_of(Swell{}, pairs, options, &stats) ==
              naive(pairs, [](auto&) { return std::size_t{30'000}; }));
  EXPECT_LT(stats.peak_memory, options.memory);
}

TEST(Combining, AStateWithNoFinishIsPrintedSorted) {
  EXPECT_EQ(output_of(Distinct{}, Pairs{{1, 30}, {1, -2}, {0, 5}, {1, 30}, {1, 7}}),
            "0\t5\n1\t-2,7,30\n");
}

TEST(Combining, AMapOnlyJobWritesItsValuesAsTheyAre) {
  Options options;
  options.reducers = 0;
  const Pairs pairs{{1, 3}, {0, 2}, {1, 3}};
  EXPECT_EQ(output_of(CountDistinct{}, pairs, options), "1\t3\n0\t2\n1\t3\n");
  EXPECT_EQ(output_of(DenseLowest{{}, 2}, pairs, options), "1\t3\n0\t2\n1\t3\n");
}

TEST(Combining, AStateTooLargeForTheBudgetIsAnErrorThatLeavesNothing) {
  const Sandbox sandbox;
  Random random(2);
  Options options;
  options.memory = min_memory;
  const Pairs pairs = random_pairs(random, 3'000'000, 1, 1 << 30);
  const Error error = error_of([&] { run(CountDistinct{}, pairs, sandbox / "out", options); });
  EXPECT_EQ(error.kind(), Error::Kind::limit);
  EXPECT_THAT(error.what(), HasSubstr("--memory"));
  EXPECT_TRUE(read_tree(sandbox.path()).empty());
}

TEST(Combining, AKeyOutOfRangeIsAnErrorThatLeavesNothing) {
  const Sandbox sandbox;
  // In a small array, in a large one, and in none.
  for (const int keys : {10, 1'000'000, 2'000'000'000}) {
    for (const int key : {-1, keys}) {
      Options options;
      options.memory = 256 << 20;
      const DenseLowest job{{}, static_cast<std::size_t>(keys)};
      EXPECT_THAT(
          error_of([&] { run(job, Pairs{{1, 1}, {key, 1}}, sandbox / "out", options); }).what(),
          HasSubstr(to_text("the key ", key, " is out of range")));
    }
  }
  EXPECT_TRUE(read_tree(sandbox.path()).empty());
}

template <class K>
struct CountAs {
  using Key = K;
  using Value = std::int64_t;
  void map(int number, auto& out) const {
    if constexpr (std::is_empty_v<Key>) {
      out.emit({}, number);
    } else {
      out.emit(static_cast<Key>(number), 1);
    }
  }
  static void combine(Value& total, Value more) { total += more; }
};

TEST(Combining, KeysOfOneByteOrNoneKeepTheirOrder) {
  const std::vector numbers{5, -3, 0, 5};
  EXPECT_EQ(output_of(CountAs<std::int8_t>{}, numbers), "-3\t1\n0\t1\n5\t2\n");
  EXPECT_EQ(output_of(CountAs<std::uint8_t>{}, numbers), "0\t1\n5\t2\n253\t1\n");
  EXPECT_EQ(output_of(CountAs<bool>{}, numbers), "false\t1\ntrue\t3\n");
  EXPECT_EQ(output_of(CountAs<None>{}, numbers), "7\n");
  EXPECT_EQ(output_of(CountAs<None>{}, std::vector<int>()), "");
}

TEST(Combining, ARoundSeesNothingOfTheOneBefore) {
  const DenseLowest job{{}, 1'000'000};
  EXPECT_EQ(output_of(job, Pairs{{7, 1}, {999'999, 2}}), "7\t1\n999999\t2\n");
  EXPECT_EQ(output_of(job, Pairs{{7, 5}}), "7\t5\n");
}

}  // namespace
}  // namespace mrlocal::testing
