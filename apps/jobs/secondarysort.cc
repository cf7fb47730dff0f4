#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>

#include "jobs/jobs.h"
#include "mrlocal/mrlocal.h"

namespace mrlocal::jobs {
namespace {

struct SecondarySort {
  using Key = std::pair<std::int32_t, std::int32_t>;
  using Value = None;
  using OutKey = std::string_view;
  static constexpr std::size_t group_fields = 1;

  void map(std::string_view line, auto& out) const {
    std::array<std::int32_t, 2> numbers{};
    std::size_t count = 0;
    for_each_word(line, [&](std::string_view word) {
      if (count == numbers.size()) return;
      const auto number = parse_number<std::int32_t>(word);
      if (!number) out.fail(quote(word, 60) + " is not a 32-bit integer");
      numbers[count++] = *number;
    });
    if (count > 0) out.emit({numbers[0], numbers[1]}, {});
  }

  static std::int64_t partition(const Key& key, int parts) {
    const auto wrapped = static_cast<std::int32_t>(std::int64_t{key.first} * 127);
    return std::abs(std::int64_t{wrapped}) % parts;
  }

  void reduce(const Key& key, auto& values, auto& out) const {
    out.emit("------------------------------------------------", {});
    std::string line = to_text(key.first, separator);
    const std::size_t first_size = line.size();
    for ([[maybe_unused]] const None value : values) {
      out.emit(line.erase(first_size) += std::to_string(values.key().second), {});
    }
  }

  std::string separator;
};

}  // namespace

int secondarysort(int argc, char** argv) {
  return Command("mrlocal secondarysort",
                 "Groups lines of two integers by the first, and sorts each group by the second.")
      .main(argc, argv, [](Driver& driver) {
        driver.run(SecondarySort{driver.options().separator}, driver.input(), driver.output());
      });
}

}  // namespace mrlocal::jobs
