#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>
#include <string>

#include "jobs/jobs.h"
#include "mrlocal/mrlocal.h"

namespace mrlocal::jobs {
namespace {

// One coordinate of the Halton sequence: a counter whose digits are read in reverse, as a fraction.
template <std::uint64_t base, std::size_t length>
class Halton {
 public:
  explicit Halton(std::uint64_t index) {
    for (std::size_t i = 0; i < length; ++i, index /= base) {
      digits_[i] = index % base;
      numerator_ += digits_[i] * weights[i];
    }
  }

  double next() {
    std::size_t i = 0;
    for (; digits_[i] == base - 1; ++i) {
      digits_[i] = 0;
      numerator_ -= (base - 1) * weights[i];
    }
    ++digits_[i];
    numerator_ += weights[i];
    return static_cast<double>(static_cast<std::int64_t>(numerator_)) /
           static_cast<double>(base * weights[0]);
  }

 private:
  static constexpr auto weights = [] {
    std::array<std::uint64_t, length> powers{};
    for (std::uint64_t power = 1; std::uint64_t& weight : std::views::reverse(powers)) {
      weight = std::exchange(power, power * base);
    }
    return powers;
  }();

  std::array<std::uint64_t, length> digits_{};
  std::uint64_t numerator_ = 0;
};

constexpr std::uint64_t most_points = 1'000'000'000'000'000'000;
constexpr std::uint64_t points_per_batch = 1 << 12;

struct CountInside {
  using Input = std::uint64_t;  // A batch's number.
  using Key = None;
  using Value = std::uint64_t;

  void map(std::uint64_t batch, auto& out) const {
    const std::uint64_t first = batch * points_per_batch;
    Halton<2, 62> xs(first);
    Halton<3, 39> ys(first);
    std::uint64_t inside = 0;
    for (std::uint64_t left = std::min(points_per_batch, points - first); left > 0; --left) {
      const double x = xs.next() - 0.5;
      const double y = ys.next() - 0.5;
      inside += x * x + y * y <= 0.25;
    }
    out.emit({}, inside);
  }
  static void combine(Value& total, Value more) { total += more; }

  std::uint64_t points;
};

// With 20 decimals, rounded half up.
std::string quotient_text(std::uint64_t dividend, std::uint64_t divisor) {
  constexpr std::uint64_t ten_digits = 10'000'000'000;
  constexpr __uint128_t scale = __uint128_t{ten_digits} * ten_digits;
  const __uint128_t fraction = (dividend % divisor * scale + divisor / 2) / divisor;
  const auto padded = [](__uint128_t digits) {
    return to_text(ten_digits + static_cast<std::uint64_t>(digits)).substr(1);
  };
  return to_text(dividend / divisor, ".", padded(fraction / ten_digits),
                 padded(fraction % ten_digits));
}

}  // namespace

int pi(int argc, char** argv) {
  return Command("mrlocal pi", "Estimates pi from MAPS times SAMPLES quasi-random points.")
      .arguments("MAPS SAMPLES", 2, 2)
      .example("16 1000000")
      .main(argc, argv, [](Driver& driver) {
        const auto maps = Command::number<std::uint64_t>(driver.arguments()[0], 1);
        const auto samples = Command::number<std::uint64_t>(driver.arguments()[1], 1);
        if (samples > most_points / maps)
          throw Error(Error::Kind::usage, "the limit is 10^18 points");
        const std::uint64_t points = maps * samples;
        driver.options().reducers = 1;
        ResultOf<CountInside> inside;
        driver.run(CountInside{points},
                   std::views::iota(std::uint64_t{0}, (points - 1) / points_per_batch + 1), inside);
        driver.print("Estimated value of Pi is " +
                     quotient_text(4 * inside.begin()->second, points));
      });
}

}  // namespace mrlocal::jobs
