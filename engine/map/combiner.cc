#include "map/combiner.h"

#include <cstring>

namespace mrlocal::detail {

Combiner::Shared::Shared(const Program& program, const RecordWriter::Setup& setup,
                         JobContext& context)
    : hash_seed(KeyColumns::random_seed()), partitions(program, setup, hash_seed, context) {}

Combiner::Combiner(const Program& program, Shared& shared, RecordWriter& writer, StateStore* states,
                   WorkerState& worker)
    : program_(program),
      partitions_(shared.partitions),
      memory_(worker.context->memory()),
      totals_(worker.totals),
      keys_(shared.hash_seed),
      policy_(shared.policy),
      states_(states),
      writer_(writer),
      short_table_(TableValues::of_combiner(program.shape()),
                   {states ? memory_.plan().state_table : memory_.plan().short_table}, writer,
                   memory_),
      long_table_(TableValues::of_combiner(program.shape()),
                  {states ? memory_.plan().state_table / 2 : memory_.plan().long_table}, writer,
                  memory_),
      short_outbox_(Parcel::Keys::short_ones, partitions_.size(), memory_),
      long_outbox_(Parcel::Keys::long_ones, partitions_.size(), memory_) {}

void Combiner::sample(std::size_t hashes) {
  for (const std::size_t i : keys_.sampled.list(hashes)) policy_.sample(keys_.hash[i]);
}

Indices Combiner::hash_long_keys(const Batch& batch) {
  sample(batch.size);  // The short keys, while their hashes are still there.
  const Indices long_keys = keys_.too_long.list(batch.size);
  keys_.hash_long(batch, long_keys);
  sample(long_keys.size());
  return long_keys;
}

Outbox* Combiner::make_room(auto& table, Outbox& outbox, auto reserve) {
  while (!reserve(states_ != nullptr || policy_.needs_large_tables())) {
    // Short of memory, the worker is about to spill, and then all copies of a key become one
    // anyway.
    if (states_ == nullptr && policy_.holds_many_repeats() && !memory_.tight()) return &outbox;
    table.clear();
  }
  return nullptr;
}

// Which keys are new is a coin toss, which the job's loop would mispredict as it skips them.
std::size_t Combiner::drop_new_keys(Batch& batch) {
  const std::size_t size = batch.layout.size;
  char* const values = batch.values.data();
  std::size_t kept = 0;
  for (std::size_t i = 0, count = batch.size; i < count; ++i) {
    char* const total = keys_.totals[kept] = keys_.totals[i];
    size == 8 ? std::memmove(values + kept * 8, values + i * 8, 8)
              : std::memmove(values + kept * size, values + i * size, size);
    kept += total != nullptr;
  }
  return kept;
}

bool Combiner::combine(Batch& batch) {
  const bool may_pass = states_ == nullptr || !batch.layout.are_states;
  if (may_pass && states_ != nullptr && batch.size > 0) {
    // Some batches still go to the states, to show when those stop growing.
    constexpr std::size_t trial_gap = 64;
    const Record sample = batch.record(0, batch.layout);
    if (states_->are_hoarding(sample.key.size() + sample.value.size()) &&
        ++passed_ % trial_gap != 0)
      return false;
  }
  if (may_pass && !policy_.should_combine()) {
    keys_.pack(batch);
    hash_long_keys(batch);
    policy_.count(batch.size, batch.size);
    return false;
  }
  Outbox* overflow = make_room(short_table_, short_outbox_, [&](bool large) {
    return short_table_.reserve(batch.size, large, keys_);
  });
  std::size_t stored = short_table_.find(batch, keys_, overflow);
  const bool overflows = overflow != nullptr;

  const Indices long_keys = hash_long_keys(batch);
  overflow = make_room(long_table_, long_outbox_,
                       [&](bool large) { return long_table_.reserve(long_keys.size(), large); });
  stored += long_table_.find(batch, long_keys, keys_, overflow);

  if (states_ == nullptr) {
    const bool many_are_new = overflows || 16 * stored > batch.size;
    program_.fold({keys_.totals.data(), many_are_new ? drop_new_keys(batch) : batch.size},
                  batch.values.data());
  } else if (!states_->fold(batch, keys_.totals.data())) {
    for (std::size_t i = 0; i < batch.size; ++i) {
      if (keys_.totals[i] == nullptr) writer_.append(batch.trimmed_record(i), true);
    }
  }
  policy_.count(batch.size, stored);
  totals_.combine_input_records += batch.size;
  totals_.combine_output_records += stored;
  deliver_overflow();
  return true;
}

void Combiner::deliver_overflow() {
  for (Outbox* const outbox : {&short_outbox_, &long_outbox_}) {
    for (Parcel& parcel : outbox->take_closed()) partitions_.deliver(std::move(parcel), totals_);
  }
}

void Combiner::flush() {
  short_table_.release();
  long_table_.release();
  short_outbox_.flush();
  long_outbox_.flush();
  deliver_overflow();
}

}  // namespace mrlocal::detail
