// wordmean, wordmedian and wordstandarddeviation.

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>

#include "jobs/jobs.h"
#include "mrlocal/mrlocal.h"

namespace mrlocal::jobs {
namespace {

// In UTF-16 units, like Java's String.length.
std::size_t java_length(std::string_view word) {
  std::size_t length = 0;
  for (const char c : word) length += (c & 0xF8) == 0xF0 ? 2U : (c & 0xC0) != 0x80;
  return length;
}

// `emit(length, words, out)` is called for each length that a block's words have. Hadoop would emit
// `records_per_word` for every word, and the counter says so.
template <class K, auto emit, std::uint64_t records_per_word>
struct SumOverWords {
  using Key = K;
  using Value = std::int64_t;
  static constexpr std::string_view cut_at = blanks;

  void map_block(std::string_view text, auto& out) const {
    std::array<std::int64_t, 64> words_by_length{};
    const bool is_ascii = ascii_prefix(text) == text.size();
    for_each_word(text, [&](std::string_view word) {
      const std::size_t length = is_ascii ? word.size() : java_length(word);
      length < words_by_length.size() ? void(++words_by_length[length])
                                      : emit(static_cast<std::int64_t>(length), 1, out);
    });
    for (std::int64_t length = 0; const std::int64_t words : words_by_length) {
      if (words > 0) {
        emit(length, words, out);
        out.totals().map_output_records += records_per_word * static_cast<std::uint64_t>(words - 1);
      }
      ++length;
    }
  }
  static void combine(Value& total, Value more) { total = checked_sum(total, more); }
};

// Writes the job's output, and prints `answer(sums)`.
template <class Job>
int run_statistic(int argc, char** argv, const std::string& name, const std::string& what,
                  auto answer) {
  return Command("mrlocal " + name, "Prints the " + what + " of the words' lengths.")
      .main(argc, argv, [&](Driver& driver) {
        if (driver.options().reducers == 0)
          throw Error(Error::Kind::usage, "this job needs a reducer");
        driver.options().invalid_text = InvalidText::warn;
        driver.output().check(driver.input(), driver.options());
        ResultOf<Job> result;
        driver.run(Job{}, driver.input(), result);
        if (result.empty())
          throw Error(Error::Kind::job, "the input has no words, and so no " + what);
        std::map<typename Job::Key, std::int64_t> sums;
        for (const auto& sum : result) sums.insert(sum);
        driver.run(Identity<typename Job::Key, std::int64_t>{}, result, driver.output());
        driver.print(to_text("The ", what, " is: ", answer(sums)));
      });
}

double mean_of(auto& sums, const std::string& name) {
  return static_cast<double>(sums[name]) / static_cast<double>(sums["count"]);
}

constexpr auto emit_length = [](std::int64_t length, std::int64_t words, auto& out) {
  out.emit("count", words);
  out.emit("length", words * length);
};
constexpr auto emit_square = [](std::int64_t length, std::int64_t words, auto& out) {
  emit_length(length, words, out);
  constexpr std::int64_t root_of_largest = 3'037'000'499;
  if (length > root_of_largest) out.fail("the square of a word's length does not fit in 64 bits");
  out.emit("square", words * length * length);
};
constexpr auto emit_frequency = [](std::int64_t length, std::int64_t words, auto& out) {
  out.emit(length, words);
};

}  // namespace

int wordmean(int argc, char** argv) {
  return run_statistic<SumOverWords<std::string, emit_length, 2>>(
      argc, argv, "wordmean", "mean", [](auto& sums) { return mean_of(sums, "length"); });
}

int wordstandarddeviation(int argc, char** argv) {
  return run_statistic<SumOverWords<std::string, emit_square, 3>>(
      argc, argv, "wordstandarddeviation", "standard deviation", [](auto& sums) {
        return std::sqrt(mean_of(sums, "square") - std::pow(mean_of(sums, "length"), 2));
      });
}

int wordmedian(int argc, char** argv) {
  return run_statistic<SumOverWords<std::int64_t, emit_frequency, 1>>(
      argc, argv, "wordmedian", "median", [](const auto& frequencies) {
        std::int64_t words = 0;
        for (const auto& [length, frequency] : frequencies) words += frequency;
        auto median = frequencies.begin();
        for (std::int64_t seen = median->second; 2 * seen < words; seen += median->second) ++median;
        return median->first;
      });
}

}  // namespace mrlocal::jobs
