#include "map/combiner.h"

#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <random>

namespace mrlocal::detail {
namespace {

// New for every run, so that no fixed input makes the tables quadratic.
ShortKey random_seed() {
  std::mt19937_64 random(
      static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count()));
  return {random(), random()};
}

// With many workers each gets less, or memory would grow with their number.
std::size_t table_limit(const Control& control) {
  const std::size_t fair = std::clamp(512 * mib / control.workers(), 4 * mib, 256 * mib);
  return std::min(fair, control.memory().share() / 4);
}

}  // namespace

Combiner::Combiner(const Program& program, RecordWriter& writer, Control& control, Totals& totals)
    : program_(program),
      totals_(totals),
      seed_(random_seed()),
      short_table_(program.shape().layout.value_size, seed_, table_limit(control), writer,
                   control.memory()),
      long_table_(program.shape().layout.value_size, table_limit(control) / 2, writer,
                  control.memory()) {}

void Combiner::hash(Batch batch) {
  const ShortKey seed = seed_;
  ShortTable::Probe* next_short = short_probes_.data();
  LongTable::Probe* next_long = long_probes_.data();
  const std::size_t stride = batch.layout.stride();
  // Short and long keys may alternate at random, so each is written to both lists and kept in one.
  for (const char *staged = batch.first, *end = batch.staged(batch.size); staged != end; staged += stride) {
    const std::string_view key = Batch::key_of(staged);
    const bool is_short = key.size() <= ShortKey::longest;
    const ShortKey packed = ShortKey::of(key);
    const std::uint64_t hash = packed.hash(seed);
    *next_short = {packed, hash, Batch::value_of(staged)};
    next_long->staged = staged;
    next_short += is_short;
    next_long += !is_short;
    if (Repetition::samples(hash) && is_short) repetition_.sample(hash);
  }
  short_count_ = static_cast<std::size_t>(next_short - short_probes_.data());
  long_count_ = batch.size - short_count_;

  for (LongTable::Probe& probe : std::span(long_probes_.data(), long_count_)) {
    const std::string_view key = Batch::key_of(probe.staged);
    probe.hash = XXH3_64bits_withSeed(key.data(), key.size(), seed.low);
    if (Repetition::samples(probe.hash)) repetition_.sample(probe.hash);
  }
}

bool Combiner::combine(Batch batch) {
  hash(batch);
  if (!batch.layout.flat || !repetition_.combining_pays()) {
    repetition_.count(batch.size, 0);
    return false;
  }
  Fold* last = short_table_.combine({short_probes_.data(), short_count_}, folds_.data());
  last = long_table_.combine({long_probes_.data(), long_count_}, last);
  const std::span<const Fold> folds(folds_.data(), last);
  program_.fold(folds);
  repetition_.count(batch.size, folds.size());
  totals_.combine_input_records += batch.size;
  totals_.combine_output_records += batch.size - folds.size();
  return true;
}

void Combiner::flush() {
  short_table_.flush();
  long_table_.flush();
}

}  // namespace mrlocal::detail
