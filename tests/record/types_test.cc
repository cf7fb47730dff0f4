// How each kind of key sorts, prints and is partitioned.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "support/files.h"
#include "support/jobs.h"

namespace mrlocal::testing {
namespace {

template <class T>
struct Echo {
  using Input = T;
  using Key = T;
  using Value = T;
  void map(const T& item, auto& out) const { out.emit(item, item); }
};

template <class T>
void expect_order(const std::vector<T>& sorted) {
  Result<T, T> result;
  run(Echo<T>{}, std::vector<T>(sorted.rbegin(), sorted.rend()), result);
  ASSERT_EQ(result.size(), sorted.size());
  for (auto expected = sorted.begin(); const auto& [key, value] : result) {
    EXPECT_TRUE(key == *expected && value == *expected) << to_text(key, " for ", *expected);
    ++expected;
  }
}

struct Reading {
  friend auto mrlocal_fields(Reading& r) { return std::tie(r.station, r.celsius); }
  bool operator==(const Reading&) const = default;

  std::string station;
  double celsius = 0;
};

TEST(Types, SortByValue) {
  using namespace std::string_literals;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  expect_order<std::int64_t>({INT64_MIN, -256, -1, 0, 1, 255, INT64_MAX});
  expect_order<double>({-infinity, -1e300, -1, -5e-324, 0, 5e-324, 0.5, 1e300, infinity});
  expect_order<Reading>(
      {{"", 9}, {"a", -1}, {"a", 2}, {"a\0"s, -5}, {"a\1", -6}, {"a\2", -7}, {"\xFF", -8}});
  expect_order<std::pair<Descending<std::string>, std::uint8_t>>(
      {{"b"s, 0}, {"b"s, 200}, {"a\0"s, 0}, {"a"s, 0}, {""s, 0}});
  expect_order<std::map<std::string, std::array<short, 1>>>(
      {{}, {{"a", {-1}}}, {{"a", {-1}}, {"b", {0}}}, {{"a", {1}}}});
}

TEST(Types, AStringFieldKeepsItsLowBytesWhereverTheyStand) {
  std::set<std::pair<std::string, std::string>> keys;
  for (std::size_t size = 1; size < 42; ++size) {
    for (std::size_t at = 0; at < size; ++at) {
      for (const char byte : {'\0', '\1', '\2'})
        keys.emplace(std::string(size, 'a').replace(at, 1, 1, byte), "after");
    }
  }
  expect_order(std::vector(keys.begin(), keys.end()));
}

TEST(Types, IntegersPrintAsTheStandardLibraryHasThem) {
  Random random(1);
  for (std::int64_t power = 1; power < 1'000'000'000'000; power *= 10) {
    for (const std::int64_t number : {power - 1, power, -power})
      EXPECT_EQ(to_text(number), std::to_string(number));
    for (int i = 0; i < 5000; ++i) {
      const std::size_t number = random.below(static_cast<std::size_t>(power));
      ASSERT_EQ(to_text(number), std::to_string(number));
    }
  }
}

TEST(Types, DoublesPrintAsInJava) {
  EXPECT_EQ(to_text(std::vector{3.0, 0.1 + 0.2, 1e7, 9999999.0, 1e-4, 0.001, -0.0, 1.5e300,
                                std::nan("")}),
            "3.0,0.30000000000000004,1.0E7,9999999.0,1.0E-4,0.001,-0.0,1.5E300,NaN");
  EXPECT_EQ(to_text(std::tuple(0.1F, true, Reading{"x", 2})), "0.1\ttrue\tx\t2.0");
}

template <class T>
std::size_t part_of(const T& key, int parts) {
  Options options;
  options.reducers = parts;
  Result<T, T> result;
  const Stats stats = run(Echo<T>{}, std::vector{key}, result, options);
  return static_cast<std::size_t>(std::ranges::max_element(stats.parts, {}, &Stats::Part::bytes) -
                                  stats.parts.begin());
}

TEST(Types, HashAsTheirWritablesDo) {
  const std::map<std::string, std::size_t> of_seven = {{"", 1},       {"a", 2}, {"hello", 5},
                                                       {"Hadoop", 5}, {"é", 0}, {"中文", 5}};
  for (const auto& [key, part] : of_seven) EXPECT_EQ(part_of(key, 7), part) << key;
  EXPECT_EQ(part_of<std::int64_t>(-1, 7), 1);
  EXPECT_EQ(part_of<std::int64_t>(-7, 7), 2);
  EXPECT_EQ(part_of<std::int64_t>(4294967301, 7), 5);
  EXPECT_EQ(part_of(true, 2), 0);
  EXPECT_EQ(part_of(false, 2), 1);
  EXPECT_EQ(part_of(None{}, 7), 0);
}

// As the comparators of Hadoop 3.4.2's DoubleWritable and FloatWritable do.
TEST(Types, MinusZeroIsAKeyOfItsOwnAndAllNansAreOne) {
  EXPECT_EQ(output_of(Echo<double>{}, std::vector{0.0, -0.0}), "-0.0\t-0.0\n0.0\t0.0\n");
  Result<float, float> result;
  const std::vector keys = {0.0F, -0.0F, std::nanf(""), -std::nanf("1")};
  EXPECT_EQ(run(Echo<float>{}, keys, result).reduce_input_groups, 3);
}

// As expect_order, on the encoding alone, and also in reverse and with another field to follow.
template <class T>
void expect_encoded_order(const std::vector<T>& sorted) {
  const auto encoded = []<class Key>(const Key& key) {
    std::string bytes(detail::encoded_bound(key), '\0');
    const char* const end = detail::encode(bytes.data(), key);
    EXPECT_LE(end, bytes.data() + bytes.size());
    bytes.resize(static_cast<std::size_t>(end - bytes.data()));
    EXPECT_TRUE(detail::Decoder().key<Key>(bytes) == key) << to_text(key);
    return bytes;
  };
  using Reversed = std::pair<Descending<T>, int>;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const T &low = sorted[i - 1], &high = sorted[i];
    EXPECT_LT(encoded(low), encoded(high)) << i;
    EXPECT_LT(encoded(Reversed(high, 1)), encoded(Reversed(low, -1))) << i;
  }
}

Decimal decimal(std::string_view text) { return parse_number<Decimal>(text).value(); }

TEST(Types, DecimalsSortByValue) {
  Random random(1);
  std::set<Decimal> numbers = {0, decimal("1e-70"), decimal("-1e-70"), decimal("-9e34")};
  while (numbers.size() < 3000) {
    const std::string digits =
        random.text(1 + random.below(random.pick<std::size_t>({3, 35})), "019");
    const int exponent = random.below(2) == 0 ? 0 : static_cast<int>(random.below(71)) - 35;
    numbers.insert(decimal(to_text(random.pick<std::string>({".", "-."}), digits, "e", exponent)));
  }
  expect_encoded_order(std::vector(numbers.begin(), numbers.end()));
}

struct SumByPrice {
  using Input = std::string;
  using Key = Decimal;
  using Value = std::pair<Decimal, std::optional<std::int32_t>>;
  void map(const std::string& price, auto& out) const {
    out.emit(decimal(price), {decimal(price), 1});
  }
  static void combine(Value& total, const Value& more) {
    total = {total.first + more.first, *total.second + *more.second};
  }
};
static_assert(detail::Flat<SumByPrice::Value>);

TEST(Types, EqualDecimalsAreOneKeyAndTheirSumsAreExact) {
  const std::vector<std::string> prices = {"0.10", "-0", "1e-1", "0.0", ".1", "-2"};
  EXPECT_EQ(output_of(SumByPrice{}, prices), "-2\t-2\t1\n0\t0\t2\n0.1\t0.3\t3\n");
  EXPECT_EQ(detail::hadoop_hash(decimal("-12.30")), text_hash("-12.3"));
  const std::vector<std::string> huge = {"9e34", "9e34"};
  EXPECT_TRUE(std::string_view(error_of([&] { output_of(SumByPrice{}, huge); }).what())
                  .ends_with("round the numbers first"));
}

TEST(Types, OptionalsAndVariantsSortAsInTheStandardLibrary) {
  using namespace std::literals;
  expect_order<std::variant<std::monostate, std::string_view, std::optional<int>>>(
      {{}, ""sv, "a"sv, "a\0"sv, std::optional<int>(), std::optional(-1), std::optional(0)});
  using Twice = std::variant<int, int>;
  expect_encoded_order<Twice>({Twice(std::in_place_index<0>, 9), Twice(std::in_place_index<1>, 2)});
  expect_encoded_order<std::optional<std::string>>({{}, "", "a", "a\0"s, "a\1", "b"});
  expect_encoded_order<std::optional<std::optional<bool>>>(
      {{}, std::make_optional(std::optional<bool>()), false, true});
  expect_encoded_order<std::vector<std::variant<Decimal, Reading>>>(
      {{}, {-1}, {-1, 5}, {-1, Reading{"", 0}}, {Reading{"a", 1}}, {Reading{"a", 2}}});
}

TEST(Types, OptionalsAndVariantsPrintAndHashAsWhatTheyHold) {
  using Either = std::variant<std::monostate, std::string, double>;
  EXPECT_EQ(to_text(std::tuple(Either(), Either("a"), Either(2.0), std::optional<int>(),
                               std::optional(7))),
            "\ta\t2.0\t\t7");
  EXPECT_EQ(detail::hadoop_hash(Either("中文")), text_hash("中文"));
  EXPECT_EQ(detail::hadoop_hash(std::optional(7)), 7);
  EXPECT_EQ(detail::hadoop_hash(Either()), 0);
  EXPECT_EQ(detail::hadoop_hash(std::optional<int>()), 0);
}

struct PartlyListed {
  friend auto mrlocal_fields(PartlyListed& p) { return std::tie(p.listed); }
  int listed = 0;
  int unlisted = 0;
};

struct EmitOptionals {
  using Key = std::optional<std::uint64_t>;
  using Value = std::optional<PartlyListed>;
  void map(std::string_view line, auto& out) const {
    out.emit(1, PartlyListed{2, 3});
    out.emit(line.size(), {});
    out.emit(std::optional(9U), std::nullopt);
    out.emit(std::nullopt, {});
    out.emit({}, {});
  }
};

TEST(Types, AnOptionalIsEmittedAsItsValueWouldBe) {
  ResultOf<EmitOptionals> result;
  run(EmitOptionals{}, Input::text("four"), result);
  const std::vector records(result.begin(), result.end());
  ASSERT_EQ(to_text(records), "\t,\t,1\t2,4\t,9\t");
  EXPECT_EQ(records[2].second->unlisted, 0);
}

template <class Hashed, class Sorted>
void expect_as_if_sorted(const Sorted& sorted) {
  Hashed hashed(sorted.rbegin(), sorted.rend());
  hashed.rehash(1000);
  EXPECT_EQ(to_text(hashed), to_text(sorted));
  EXPECT_EQ(detail::hadoop_hash(hashed), detail::hadoop_hash(sorted));
  expect_encoded_order<Hashed>({{}, hashed, Hashed(std::next(sorted.begin()), sorted.end())});
}

TEST(Types, HashedContainersBehaveAsIfSorted) {
  Random random(2);
  std::set<int> numbers;
  std::map<std::string, double> weights;
  for (int i = 0; i < 100; ++i) {
    numbers.insert(static_cast<int>(random.below(1000)) - 500);
    weights[random.key()] = i;
  }
  expect_as_if_sorted<absl::flat_hash_set<int>>(numbers);
  expect_as_if_sorted<std::unordered_set<int>>(numbers);
  expect_as_if_sorted<absl::flat_hash_map<std::string, double>>(weights);
  expect_as_if_sorted<std::unordered_map<std::string, double>>(weights);
  expect_order<absl::flat_hash_set<int>>({{}, {3, -1}, {2, 1}, {3, 2, 1}, {3, 1}});
}

TEST(Types, DecodingReservesJustWhatItNeeds) {
  using Element = std::tuple<Descending<std::string>, std::optional<Decimal>, std::vector<short>,
                             std::array<char, 1>>;
  const std::vector<Element> five(5, {std::string("a\0", 2), 12, {0, 1}, {}});
  std::string bytes(detail::encoded_bound(five), '\0');
  detail::encode(bytes.data(), five);
  const auto decoded = detail::Decoder().key<std::vector<Element>>(bytes);
  EXPECT_TRUE(decoded == five);
  EXPECT_EQ(decoded.capacity(), 5);
}

}  // namespace
}  // namespace mrlocal::testing
