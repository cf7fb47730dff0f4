// A Table gives back the cells that were written, as the types that are asked for.

#include <gmock/gmock.h>

#include <cmath>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "runtime/simd.h"
#include "support/files.h"
#include "support/jobs.h"

namespace mrlocal::testing {
namespace {

using ::testing::HasSubstr;

template <class... Types>
struct Collect {
  using Key = None;
  using Value = std::tuple<Types...>;
  void map(const Types&... cells, auto& out) const { out.emit({}, {cells...}); }
};

template <class... Types>
std::vector<std::tuple<Types...>> rows_of(const Table<Types...>& table, const Input& input,
                                          const Options& options = {}) {
  ResultOf<Collect<Types...>> result;
  run(Collect<Types...>{}, read(table, input), result, options);
  std::vector<std::tuple<Types...>> rows;
  for (const auto& [none, row] : result) rows.push_back(row);
  return rows;
}

TEST(Table, GivesBackWhatWasWrittenAcrossChunksThreadsAndInstructionSets) {
  const Sandbox sandbox;
  const auto targets = detail::supported_simd_targets();
  const absl::Cleanup restore = [&] { detail::simd_target = targets.back(); };
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    detail::simd_target = targets[seed % targets.size()];
    const std::string delimiter = random.pick({",", ";", "\t", "::", "，"});
    const std::string line_end = random.pick({"\n", "\r\n"});
    const std::string_view alphabet = random.pick({"ab", "abcdefgh ,;\t:\"\n", "\"\n,", "a\n"});
    const bool quotes_all = random.below(3) == 0;
    const auto written = [&](const std::string& cell) {
      if (!quotes_all && cell.find_first_of("\",;\t:\n ") == cell.npos) return cell;
      return '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
    };
    std::string text = to_text("a", delimiter, "n", delimiter, "b", line_end);
    std::vector<std::tuple<std::string, std::string, int>> expected;
    for (int i = 0; text.size() < 300'000; ++i) {
      // A long cell may be all lines, so that only a quote far back tells that it is one.
      const std::string a = random.text(random.below(i % 400 == 99 ? 30'000 : 12), alphabet);
      const std::string b = random.text(random.below(70), alphabet);
      text += to_text(written(a), delimiter, written(to_text(i)), delimiter, written(b), line_end);
      expected.emplace_back(b, a, i);
    }
    Options options;
    options.threads = random.pick({1, 2, 8});
    options.chunk_size = random.pick<std::size_t>({0, 333, 4096});
    options.mmap = random.below(4) > 0;
    const Table<std::string, std::string, int> table{{"b", "a", "n"},
                                                     {.delimiter = delimiter, .quotes = true}};
    EXPECT_TRUE(rows_of(table, sandbox.write("in", text), options) == expected);
  }
}

// With chunks of one byte, each line is parsed. Otherwise most are matched with the one before.
TEST(Table, ReadsADamagedJsonLineAlikeAloneAndAfterOneOfItsShape) {
  const auto targets = detail::supported_simd_targets();
  const absl::Cleanup restore = [&] { detail::simd_target = targets.back(); };
  const std::string usual = R"({"x":[1,{"y":"]"}], "a":{"b":"\"\\","c":-1.5},"z":"text"})";
  const Table<std::string, std::string> table{{"a.b", "a.c"}, {.skip_bad = true}};
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Random random(seed);
    detail::simd_target = targets[seed % targets.size()];
    std::string damaged = usual;
    for (std::size_t edits = 1 + random.below(2); edits > 0; --edits) {
      const std::size_t place = random.below(damaged.size());
      const std::size_t cut = random.below(2);
      damaged.replace(place, cut, random.text(random.below(3), "\"\\{}[]:, \t1a"));
    }
    const std::string text = to_text(usual, "\n", damaged, "\n", usual, "\n", usual, "\n");
    const Input input = Input().add_text(text, "in.jsonl");
    Options options;
    options.threads = 1;
    const auto matched = rows_of(table, input, options);
    options.chunk_size = 1;
    ASSERT_EQ(matched, rows_of(table, input, options)) << damaged;
  }
}

// With a long line after them, short cells take the fast path.
TEST(Table, ReadsNumbersAsParseNumberDoes) {
  Random random(1);
  std::string text;
  std::vector<std::tuple<Decimal>> decimals;
  std::vector<std::tuple<double>> doubles;
  std::vector<std::tuple<std::int16_t>> integers;
  for (int i = 0; i < 60'000; ++i) {
    const std::string cell = random.text(1 + random.below(10), "001234567899..--/:\xAE\xB0");
    text += "x," + cell + "\n";
    const auto number = parse_number<Decimal>(cell);
    if (!number) continue;
    decimals.emplace_back(*number);
    doubles.emplace_back(*parse_number<double>(cell));
    if (const auto whole = parse_number<std::int16_t>(to_text(*number)))
      integers.emplace_back(*whole);
  }
  const TableSyntax syntax{.delimiter = ",", .skip_bad = true};
  EXPECT_TRUE(rows_of(Table<Decimal>{{"2"}, syntax}, Input::text(text)) == decimals);
  EXPECT_TRUE(rows_of(Table<double>{{"2"}, syntax}, Input::text(text)) == doubles);
  EXPECT_TRUE(rows_of(Table<std::int16_t>{{"2"}, syntax}, Input::text(text)) == integers);
}

TEST(Table, ReadsLongWholeNumbers) {
  Random random(2);
  std::string text;
  std::vector<std::tuple<std::int64_t>> wide;
  std::vector<std::tuple<std::int32_t>> narrow;
  for (int i = 0; i < 20'000; ++i) {
    const std::string cell = random.text(8 + random.below(11), "0000000000123456789123456789-:");
    text += "x," + cell + "\n";
    if (const auto number = parse_number<std::int64_t>(cell)) wide.emplace_back(*number);
    if (const auto number = parse_number<std::int32_t>(cell)) narrow.emplace_back(*number);
  }
  const TableSyntax syntax{.delimiter = ",", .skip_bad = true};
  EXPECT_TRUE(rows_of(Table<std::int64_t>{{"2"}, syntax}, Input::text(text)) == wide);
  EXPECT_TRUE(rows_of(Table<std::int32_t>{{"2"}, syntax}, Input::text(text)) == narrow);
}

TEST(Table, KeepsTheSignOfZero) {
  for (const auto& [zero] :
       rows_of(Table<double>{{"1"}}, Input::text("-0.0\n" + std::string(99, ' ') + "-0.0")))
    EXPECT_TRUE(std::signbit(zero));
}

TEST(Table, OnlyAnOptionalColumnMayBeEmpty) {
  const Input csv = Input().add_text("k,n\na, 1e3 \nb,\n", "in.csv");
  EXPECT_EQ(rows_of(Table<std::optional<int>>{{"n"}}, csv),
            (std::vector<std::tuple<std::optional<int>>>{1000, std::nullopt}));
  EXPECT_THAT(error_of([&] { rows_of(Table<int>{{"n"}}, csv); }).what(),
              HasSubstr("'in.csv', line 3, offset 12: field 'n' is '', which is not a number"));
  const Input json = Input().add_text("{\"k\":\"a\"}\n{\"k\":null}\n", "in.jsonl");
  EXPECT_EQ(rows_of(Table<std::optional<std::string>>{{"k"}}, json).size(), 2);
  EXPECT_THAT(error_of([&] { rows_of(Table<std::string>{{"k"}}, json); }).what(),
              HasSubstr("lacks field 'k'"));
}

TEST(Table, NeedsAColumnForEachType) {
  for (const char* const column : {"1-2", "1-"}) {
    EXPECT_EQ(error_of([&] { rows_of(Table<int>{{column}}, Input::text("1 2")); }).kind(),
              Error::Kind::usage);
  }
}

struct KeepViews {
  using Key = None;
  using Value = std::string_view;
  static constexpr bool stateful_map = true;
  void map(std::string_view cell, auto& /*out*/) { cells.push_back(cell); }
  void end_map(auto& out) {
    for (const std::string_view cell : cells) out.emit({}, cell);
  }
  std::vector<std::string_view> cells;
};

TEST(Table, AStatefulMapperKeepsViewsOfCellsThatWereUnquoted) {
  std::string text, expected;
  for (int i = 0; i < 30'000; ++i)
    text += to_text("\"a\"\"", i, "\"\n"), expected += to_text("a\"", i, "\n");
  const Table<std::string_view> table{{"1"}, {.delimiter = ","}};
  EXPECT_TRUE(output_of(KeepViews{}, read(table, Input::text(text))) == expected);
}

}  // namespace
}  // namespace mrlocal::testing
