// The engine equals the reference, whatever its threads, chunks, parts, memory and instructions.

#include "support/reference.h"

#include <gmock/gmock.h>

#include <ranges>

#include "absl/cleanup/cleanup.h"
#include "runtime/simd.h"
#include "support/files.h"
#include "support/jobs.h"

namespace mrlocal::testing {
namespace {

// Lists each word's offsets, which shows the order of its values. As numbers, they are packed.
template <class Offset>
struct ListOffsets {
  using Key = std::string;
  using Value = Offset;
  using OutValue = std::string;

  static Value value_of(std::uint64_t number) {
    if constexpr (std::integral<Value>) {
      return static_cast<Value>(number);
    } else {
      return to_text(number);
    }
  }

  void map(std::string_view line, auto& out) const {
    out.emit("", value_of(line.size()));
    for_each_word(
        line, [&](std::string_view word) { out.emit(std::string(word), value_of(out.offset())); });
  }
  void reduce(const Key& key, auto& values, auto& out) const {
    std::string list;
    for (const Value& value : values) append_text(list, value, ",");
    out.emit(key, list);
  }
};

std::vector<std::string> list_offsets(const std::vector<std::string>& files, std::size_t parts) {
  const auto map = [](const reference::Line& line, auto emit) {
    emit("", std::to_string(line.text.size()));
    for (const std::string& word : reference::words(line.text))
      emit(word, std::to_string(line.offset));
  };
  return reference::run(files, parts, map, [](const auto& values) {
    std::string list;
    for (const std::string& value : values) list += value + ",";
    return list;
  });
}

// Counts in decimal text, so that the combiner's values vary in size.
struct CountInText {
  using Key = std::string_view;
  using Value = std::string;
  void map(std::string_view line, auto& out) const {
    for_each_word(line, [&](std::string_view word) { out.emit(word, "1"); });
  }
  static void combine(Value& total, const Value& more) {
    total = std::to_string(std::stoll(total) + std::stoll(more));
  }
};

class Reference : public ::testing::Test {
 protected:
  void use_files(std::vector<std::string> contents) {
    files = std::move(contents);
    std::filesystem::remove_all(sandbox / "in");
    for (std::size_t i = 0; i < files.size(); ++i) sandbox.write(to_text("in/", i), files[i]);
  }

  Stats expect_equal(auto job, auto naive) {
    options.overwrite = true;
    options.sync = false;
    Stats stats = run(job, sandbox / "in", sandbox / "out", options);
    EXPECT_TRUE(read_parts(sandbox / "out") ==
                naive(files, static_cast<std::size_t>(options.reducers)));
    std::size_t lines = 0;
    for (const std::string& file : files) lines += reference::records(file).size();
    EXPECT_EQ(stats.map_input_records, lines);
    return stats;
  }

  void expect_all_jobs_equal() {
    expect_equal(CountByLine{}, reference::count_words);
    expect_equal(CountByBlock{}, reference::count_words);
    expect_equal(CountInText{}, reference::count_words);
    expect_equal(ListOffsets<std::string>{}, list_offsets);
    expect_equal(ListOffsets<std::uint64_t>{}, list_offsets);
  }

  Sandbox sandbox;
  std::vector<std::string> files;
  Options options;
};

TEST_F(Reference, HoldsAcrossThreadsChunksPartsAndInstructionSets) {
  const auto targets = detail::supported_simd_targets();
  const absl::Cleanup restore = [&] { detail::simd_target = targets.back(); };
  for (std::uint64_t seed = 0; seed < 48; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    detail::simd_target = targets[seed % targets.size()];
    const auto words = random.pick<std::size_t>({0, 30, 1000, 20'000});
    std::vector<std::string> contents(1 + random.below(3));
    for (std::string& content : contents)
      content = random.prose(words, random.pick<std::size_t>({1, 50, 5000}));
    use_files(contents);
    options.threads = random.pick({1, 2, 8});
    options.reducers = random.pick({1, 2, 7});
    options.chunk_size = words > 1000 ? random.pick<std::size_t>({0, 4096})
                                      : random.pick<std::size_t>({7, 64, 1000});
    options.mmap = random.pick({true, false});
    expect_all_jobs_equal();
  }
}

TEST_F(Reference, HoldsWhereverAChunkEdgeFallsInALineEnd) {
  use_files(
      {"\xEF\xBB\xBF"
       "a\r\nb c\r\r\n\n\rd\r\n\r\ne\r"});
  options.threads = 2;
  for (options.chunk_size = 1; options.chunk_size < files[0].size(); ++options.chunk_size)
    expect_all_jobs_equal();
}

TEST_F(Reference, HoldsForAFileThatEndsOnAPageBoundary) {
  constexpr std::size_t size = 8 * 65536;
  for (const std::string end : {" last", " a-last-word-that-is-long", "\r", "\r\n"}) {
    use_files({Random(1).prose(60'000, 100).substr(0, size - end.size()) + end});
    ASSERT_EQ(files[0].size(), size);
    expect_equal(CountByLine{}, reference::count_words);
    expect_equal(CountByBlock{}, reference::count_words);
  }
}

TEST_F(Reference, HoldsForWordsFarLongerThanAChunk) {
  const std::string word(100'000, 'w');
  use_files({word + " " + word + "\n" + word + "x " + std::string(3'000'000, 'y')});
  options.chunk_size = 4096;
  expect_all_jobs_equal();
}

TEST_F(Reference, HoldsWhenCombiningStopsAndStartsAgain) {
  std::string text;
  for (int i = 0; i < 900'000; ++i)
    text += to_text(i < 400'000 ? i * 7919LL : i % 1000, i % 8 == 0 ? "\n" : " ");
  use_files({text});
  options.threads = 1;
  const Stats stats = expect_equal(CountByBlock{}, reference::count_words);
  EXPECT_LT(stats.combine_input_records, 800'000);
  EXPECT_LT(stats.reduce_input_records, 600'000);
}

TEST_F(Reference, HoldsWhenRunsAreSpilledAndMerged) {
  Random random(7);
  use_files({random.prose(300'000, 200'000), random.prose(300'000, 300'000)});
  options.memory = min_memory;
  options.threads = 2;
  options.reducers = 3;
  EXPECT_GT(expect_equal(CountByBlock{}, reference::count_words).spilled_records, 0);
  EXPECT_GT(expect_equal(CountInText{}, reference::count_words).spilled_records, 0);
  EXPECT_GT(expect_equal(ListOffsets<std::string>{}, list_offsets).spilled_records, 0);
}

TEST_F(Reference, HoldsWhenPackingStopsAndStartsAgainBetweenSpills) {
  std::string text;
  for (int i = 0; i < 2'400'000; ++i)
    text += to_text(i < 300'000 && i % 9 > 0 ? i : i % 1001, i % 8 == 0 ? "\n" : " ");
  use_files({text});
  options.memory = min_memory;
  options.threads = 1;
  const Stats stats = expect_equal(ListOffsets<std::uint32_t>{}, list_offsets);
  EXPECT_EQ(stats.reduce_input_records, stats.map_output_records);
  EXPECT_EQ(stats.spilled_records, stats.map_output_records);
  EXPECT_LT(stats.spilled_bytes, 9 * stats.spilled_records);  // Unpacked, each takes about 11.
}

// The words of many lines are found at once, whichever pieces of them `map` then asks for.
struct CheckWords : Sum {
  void map(std::string_view line, auto& out) const {
    Random random(out.offset());
    const auto check = [&](std::string_view piece, auto on_word) {
      std::vector<std::string> words;
      for_each_word(piece, [&](std::string_view word) { words.emplace_back(word), on_word(); });
      out.emit(words == reference::words(piece) ? "right" : "wrong", 1);
    };
    const auto any_piece = [&] {
      return line.substr(random.pick<std::size_t>({0, random.below(line.size() + 1)}),
                         random.pick<std::size_t>({line.npos, line.npos, 3}));
    };
    for (std::size_t left = random.below(3); left > 0; --left)
      check(any_piece(), [&] { check(any_piece(), [] {}); });
  }
};

TEST_F(Reference, WordsAreRightInAnyPiecesOfALine) {
  EXPECT_THAT(output_of(CheckWords{}, Input::text(Random(3).prose(20'000, 3000))),
              ::testing::MatchesRegex("right\t[0-9]{4,}\n"));
}

}  // namespace
}  // namespace mrlocal::testing
