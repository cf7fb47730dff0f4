#include "map/combiner.h"

#include <algorithm>
#include <chrono>
#include <random>

namespace mrlocal::detail {
namespace {

// New for every run, so that no fixed input makes the tables quadratic.
std::uint64_t random_seed() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  return std::mt19937_64(static_cast<std::uint64_t>(now))();
}

// With many workers each gets less, or memory would grow with their number.
std::size_t table_limit(const Control& control) {
  const std::size_t fair = std::clamp(1024 * mib / control.workers(), 4 * mib, 256 * mib);
  return std::min(fair, control.memory().share() / 4);
}

}  // namespace

Combiner::Combiner(const Program& program, RecordWriter& writer, Control& control, Totals& totals)
    : program_(program),
      totals_(totals),
      keys_(random_seed()),
      short_table_(program.shape().layout.size, table_limit(control), writer, control.memory()),
      long_table_(program.shape().layout.size, table_limit(control) / 2, writer, control.memory()) {
}

void Combiner::sample(std::size_t hashes) {
  for (const std::size_t i : keys_.sampled.list(hashes)) repetition_.sample(keys_.hash[i]);
}

bool Combiner::combine(Batch& batch) {
  const bool combines = batch.layout.flat && repetition_.combining_pays();
  std::size_t folded = 0;
  if (combines) {
    folded = batch.size - short_table_.find(batch, keys_, repetition_);
  } else {
    keys_.pack(batch);
  }
  sample(batch.size);

  const Indices long_keys = keys_.too_long.list(batch.size);
  keys_.hash_long(batch, long_keys);
  sample(long_keys.size());
  if (combines) {
    folded -= long_table_.find(batch, long_keys, keys_, repetition_);
    program_.fold({keys_.totals.data(), batch.size}, batch.values.data());
    totals_.combine_input_records += batch.size;
    totals_.combine_output_records += batch.size - folded;
  }
  repetition_.count(batch.size, folded);
  return combines;
}

void Combiner::flush() {
  short_table_.flush();
  long_table_.flush();
}

}  // namespace mrlocal::detail
