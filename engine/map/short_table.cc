#include "map/short_table.h"

#include <algorithm>
#include <array>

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

void ShortTable::combine(Batch batch, const ShortKeys& keys, const Repetition& repetition,
                         Folds& folds, StagedList& long_keys) {
  make_room(batch.size, repetition);
  const Slots::View view = slots_.view();
  const std::size_t stride = batch.layout.stride();

  // A slot is fetched this many probes before it is needed, so that the cache misses overlap.
  constexpr std::size_t ahead = 160;
  std::array<char*, Batch::max_size> homes;
  const auto fetch = [&](std::size_t i) {
    homes[i] = view.home(keys.hash[i]);
    __builtin_prefetch(homes[i]);
    __builtin_prefetch(homes[i] + sizeof(ShortKey) + 7);
  };

  // Most keys are in their home slots. Which ones cannot be predicted, so nothing branches on it.
  BatchList<std::size_t> others;
  auto fold = folds.appender();
  auto other = others.appender();
  const char* value = Batch::value_of(batch.first);
  const auto try_home = [&](std::size_t i) {
    const bool found = load<ShortKey>(homes[i]) == keys[i];
    fold.add_if(found, {homes[i] + sizeof(ShortKey), value});
    other.add_if(!found, i);
    value += stride;
  };
  std::size_t next = 0;
  for (std::size_t i = 0; i < std::min(ahead, batch.size); ++i) fetch(i);
  for (; next + ahead < batch.size; ++next) {
    fetch(next + ahead);
    try_home(next);
  }
  for (; next < batch.size; ++next) try_home(next);
  others.close(other);

  BatchList<std::size_t> away;
  auto short_key = away.appender();
  auto long_key = long_keys.appender();
  for (const std::size_t i : others) {
    short_key.add_if(keys[i].is_short(), i);
    long_key.add_if(!keys[i].is_short(), batch.first + i * stride);
    __builtin_prefetch(homes[i] + 64);
  }
  away.close(short_key);
  long_keys.close(long_key);

  std::size_t added = 0;
  for (const std::size_t i : away) {
    const ShortKey key = keys[i];
    value = Batch::value_of(batch.first + i * stride);
    char* slot = homes[i];
    while (load<ShortKey>(slot) != key && !load<ShortKey>(slot).is_empty_slot())
      slot = view.after(slot);
    if (load<ShortKey>(slot).is_empty_slot()) {
      store(slot, key);
      copy_exact(slot + sizeof key, {value, value_size_});
      ++added;
    } else {
      fold.add_if(true, {slot + sizeof key, value});
    }
  }
  folds.close(fold);
  slots_.count_used(added);
}

void ShortTable::write_records() {
  slots_.for_each_used([&](const char* slot) {
    writer_.append_trimmed(
        {{slot, load<ShortKey>(slot).size()}, {slot + sizeof(ShortKey), value_size_}});
  });
}

void ShortTable::flush() {
  write_records();
  slots_.release();
}

}  // namespace mrlocal::detail
