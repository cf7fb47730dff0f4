#include "map/combiner.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <random>
#include <utility>

namespace mrlocal::detail {
namespace {

// New for every run, so that no fixed input makes the tables quadratic.
ShortKey random_seed() {
  std::mt19937_64 random(
      static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count()));
  return {random() | 1, random() | 1};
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
      seed_(random_seed()),
      short_table_(program.shape().layout.value_size, seed_, table_limit(control), writer,
                   control.memory()),
      long_table_(program.shape().layout.value_size, seed_.low, table_limit(control) / 2, writer,
                  control.memory()) {}

void Combiner::pack(Batch batch) {
  for (auto runs = keys_.pack(batch, seed_, Repetition::sample_bits); runs != 0; runs &= runs - 1) {
    const auto first = 8 * static_cast<std::size_t>(std::countr_zero(runs));
    for (std::size_t i = first; i < std::min(first + 8, batch.size); ++i) {
      if (Repetition::samples(keys_.hash[i]) && keys_[i].is_short())
        repetition_.sample(keys_.hash[i]);
    }
  }
}

void Combiner::observe(Batch batch) {
  pack(batch);
  for (std::size_t i = 0; i < batch.size; ++i) {
    if (keys_[i].is_short()) continue;
    const std::uint64_t hash = LongTable::hash(Batch::key_of(batch.staged(i)), seed_.low);
    if (Repetition::samples(hash)) repetition_.sample(hash);
  }
  repetition_.count(batch.size, 0);
}

bool Combiner::combine(Batch batch) {
  if (!batch.layout.flat || !repetition_.combining_pays()) {
    observe(batch);
    return false;
  }
  Folds folds;
  StagedList long_keys;
  // Where all keys are long, as URLs are, the short table need not look at them.
  Batch rest = batch;
  auto long_key = long_keys.appender();
  for (; rest.size > 0 && Batch::key_of(rest.first).size() > ShortKey::longest; --rest.size) {
    long_key.add_if(true, std::exchange(rest.first, rest.staged(1)));
  }
  long_keys.close(long_key);
  if (rest.size > 0) {
    pack(rest);
    short_table_.combine(rest, keys_, repetition_, folds, long_keys);
  }
  long_table_.combine(long_keys, repetition_, folds);
  program_.fold({folds.begin(), folds.end()});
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
