#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <ranges>

#include "jobs/jobs.h"
#include "jobs/tera.h"
#include "mrlocal/mrlocal.h"

namespace mrlocal::jobs {
namespace {

using Wide = __uint128_t;

// The linear congruential generator x -> multiplier * x + increment.
struct Step {
  Wide operator()(Wide x) const { return multiplier * x + increment; }
  Wide multiplier = Wide{0x2360ED051FC65DA4} << 64 | 0x4385DF649FCCF645;
  Wide increment = Wide{0x4A696D4772617952} << 64 | 0x4950202020202001;
};

Wide random_after(std::uint64_t steps) {
  Wide x = 0;
  for (Step step; steps > 0;
       steps /= 2, step = {step.multiplier * step.multiplier, step(step.increment)}) {
    if (steps % 2 == 1) x = step(x);
  }
  return x;
}

std::array<char, tera::record_size> make_record(std::uint64_t row, Wide random) {
  const auto hex = [](Wide number, int digit) {
    return "0123456789ABCDEF"[number >> (4 * digit) & 15];
  };
  std::array<char, tera::record_size> record;
  char* out = record.data();
  for (int byte = 15; byte > 5; --byte) *out++ = static_cast<char>(random >> (8 * byte));
  out = std::copy_n("\x00\x11", 2, out);
  out = std::fill_n(out, 16, '0');
  for (int digit = 15; digit >= 0; --digit) *out++ = hex(row, digit);
  out = std::copy_n("\x88\x99\xAA\xBB", 4, out);
  for (int digit = 11; digit >= 0; --digit)
    out = std::fill_n(out, 4, hex(static_cast<std::uint64_t>(random), digit));
  std::copy_n("\xCC\xDD\xEE\xFF", 4, out);
  return record;
}

struct TeraGen {
  using Input = std::uint64_t;  // A part's number.
  using Key = std::string_view;
  using Value = None;

  void map(std::uint64_t part, auto& out) const {
    const auto first_row = [&](std::uint64_t of) {
      return static_cast<std::uint64_t>((Wide{rows} * of + parts - 1) / parts);
    };
    std::int64_t& checksum =
        out.counter("org.apache.hadoop.examples.terasort.TeraGen$Counters", "CHECKSUM");
    Wide random = random_after(first_row(part));
    for (std::uint64_t row = first_row(part), end = first_row(part + 1); row < end; ++row) {
      random = Step{}(random);
      const auto record = make_record(row, random);
      checksum = checked_sum(checksum, tera::checksum({record.data(), record.size()}));
      out.emit({record.data(), record.size()}, {});
    }
  }

  std::uint64_t rows;
  std::uint64_t parts;
};

std::uint64_t parse_rows(std::string_view text) {
  constexpr std::uint64_t most_rows = 4'000'000'000;  // Their checksum still fits in a counter.
  const std::size_t suffix =
      text.empty() ? text.npos
                   : std::string_view("kmbt").find(static_cast<char>(std::tolower(text.back())));
  Wide rows = Command::number<std::uint64_t>(text.substr(0, text.size() - (suffix != text.npos)));
  for (std::size_t i = 0; i < suffix + 1; ++i) rows *= 1000;
  if (rows > most_rows) throw Error(Error::Kind::usage, "the limit is 4b rows");
  return static_cast<std::uint64_t>(rows);
}

}  // namespace

int teragen(int argc, char** argv) {
  return Command("mrlocal teragen",
                 "Writes ROWS records of 100 bytes for terasort. ROWS may end in k, m or b. "
                 "mapreduce.job.maps is the number of parts; default 2.")
      .arguments("ROWS OUTPUT", 2, 2)
      .example("10m unsorted")
      .main(argc, argv, [](Driver& driver) {
        Options& options = driver.options();
        const auto parts = options.config.get<std::uint16_t>("mapreduce.job.maps", 2);
        if (parts == 0) throw Error(Error::Kind::usage, "mapreduce.job.maps must be at least 1");
        options.reducers = 0;
        options.split_records = 1;
        options.line_end = "";
        driver.run(TeraGen{parse_rows(driver.arguments()[0]), parts},
                   std::views::iota(std::uint64_t{0}, std::uint64_t{parts}), driver.output());
      });
}

}  // namespace mrlocal::jobs
