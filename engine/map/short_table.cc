#include "map/short_table.h"

#include <span>

namespace mrlocal::detail {

ShortTable::ShortTable(std::size_t value_size, ShortKey seed, std::size_t most_bytes,
                       RecordWriter& writer, Memory& memory)
    : value_size_(value_size),
      seed_(seed),
      slots_(sizeof(ShortKey) + round_up(value_size, 8), offsetof(ShortKey, high), most_bytes,
             memory),
      writer_(writer) {}

void ShortTable::make_room(std::size_t keys, const Repetition& repetition) {
  const auto move = [seed = seed_](const char* old, Slots::View view) {
    const auto key = load<ShortKey>(old);
    char* slot = view.home(key.hash(seed));
    while (!load<ShortKey>(slot).is_empty_slot()) slot = view.after(slot);
    copy_exact(slot + sizeof key, {old + sizeof key, view.stride - sizeof key});
    store(slot, key);
  };
  while (!slots_.reserve(keys, repetition, move)) {
    write_records();
    slots_.clear();
  }
}

void ShortTable::combine(Batch batch, Repetition& repetition, Folds& folds, StagedList& long_keys) {
  make_room(batch.size, repetition);
  const Slots::View view = slots_.view();
  const ShortKey seed = seed_;
  const std::span<Probe> probes(probes_.data(), batch.size);
  const std::size_t stride = batch.layout.stride();

  // The slots' cache misses start here, and overlap with the hashing and with each other.
  const char* staged = batch.first;
  for (Probe& probe : probes) {
    const ShortKey key = ShortKey::of(Batch::key_of(staged));
    const std::uint64_t hash = key.hash(seed);
    probe = {key, view.home(hash)};
    __builtin_prefetch(probe.home);
    __builtin_prefetch(probe.home + sizeof key + 7);
    if (Repetition::samples(hash) && key.is_short()) [[unlikely]] {
      repetition.sample(hash);
    }
    staged += stride;
  }

  // Most keys are in their home slots. Which ones cannot be predicted, so nothing branches on it.
  BatchList<const Probe*> others;
  auto fold = folds.appender();
  auto other = others.appender();
  staged = batch.first;
  for (const Probe& probe : probes) {
    const bool found = load<ShortKey>(probe.home) == probe.key;
    fold.add_if(found, {probe.home + sizeof(ShortKey), Batch::value_of(staged)});
    other.add_if(!found, &probe);
    staged += stride;
  }
  others.close(other);

  const auto staged_of = [&](const Probe* probe) {
    return batch.first + static_cast<std::size_t>(probe - probes.data()) * stride;
  };
  BatchList<const Probe*> away;
  auto short_key = away.appender();
  auto long_key = long_keys.appender();
  for (const Probe* const probe : others) {
    short_key.add_if(probe->key.is_short(), probe);
    long_key.add_if(!probe->key.is_short(), staged_of(probe));
    __builtin_prefetch(probe->home + 64);
  }
  away.close(short_key);
  long_keys.close(long_key);

  std::size_t added = 0;
  for (const Probe* const probe : away) {
    const char* const value = Batch::value_of(staged_of(probe));
    char* slot = probe->home;
    while (load<ShortKey>(slot) != probe->key && !load<ShortKey>(slot).is_empty_slot())
      slot = view.after(slot);
    if (load<ShortKey>(slot).is_empty_slot()) {
      store(slot, probe->key);
      copy_exact(slot + sizeof(ShortKey), {value, value_size_});
      ++added;
    } else {
      fold.add_if(true, {slot + sizeof(ShortKey), value});
    }
  }
  folds.close(fold);
  slots_.count_used(added);
}

void ShortTable::write_records() {
  slots_.for_each_used([&](const char* slot) {
    writer_.append({{slot, load<ShortKey>(slot).size()}, {slot + sizeof(ShortKey), value_size_}});
  });
}

void ShortTable::flush() {
  write_records();
  slots_.release();
}

}  // namespace mrlocal::detail
