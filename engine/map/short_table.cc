#include "map/short_table.h"

#include <algorithm>

namespace mrlocal::detail {

ShortTable::ShortTable(std::size_t value_size, ShortKey seed, std::size_t most_bytes,
                       RecordWriter& writer, Memory& memory)
    : value_size_(value_size),
      seed_(seed),
      slots_(sizeof(ShortKey) + round_up(value_size, 8), most_bytes, memory),
      writer_(writer) {}

Fold* ShortTable::combine(std::span<const Probe> probes, Fold* folds) {
  if (probes.empty()) return folds;
  const auto move = [seed = seed_](const char* old, Slots::View view) {
    const auto key = load<ShortKey>(old);
    if (key.is_empty_slot()) return;
    char* slot = view.home(key.hash(seed));
    while (!load<ShortKey>(slot).is_empty_slot()) slot = view.after(slot);
    copy_exact(slot, {old, view.stride});
  };
  while (!slots_.reserve(probes.size(), move)) {
    write_records();
    slots_.clear();
  }
  const Slots::View view = slots_.view();

  if (slots_.outgrew_cache()) {
    for (const Probe& probe : probes) __builtin_prefetch(view.home(probe.hash) + 8, 1, 2);
  }

  // Most keys are found in their home slots. This loop sets the rest aside without a branch.
  std::array<const Probe*, Batch::max_size> away;
  const Probe** last_away = away.data();
  for (const Probe& probe : probes) {
    char* const slot = view.home(probe.hash);
    const bool found = load<ShortKey>(slot) == probe.key;
    *folds = {slot + sizeof(ShortKey), probe.value};
    *last_away = &probe;
    folds += found;
    last_away += !found;
  }

  std::size_t added = 0;
  for (const Probe* const probe : std::span(away.data(), last_away)) {
    for (char* slot = view.home(probe->hash);; slot = view.after(slot)) {
      const auto key = load<ShortKey>(slot);
      if (key == probe->key) {
        *folds++ = {slot + sizeof(ShortKey), probe->value};
        break;
      }
      if (key.is_empty_slot()) {
        store(slot, probe->key);
        copy_exact(slot + sizeof(ShortKey), {probe->value, value_size_});
        ++added;
        break;
      }
    }
  }
  slots_.count_used(added);
  return folds;
}

void ShortTable::write_records() {
  // Whether a slot is used is a coin toss, so the used ones are first listed without a branch.
  const Slots::View view = slots_.view();
  std::array<const char*, 256> used;
  for (const char* slot = view.first; slot != view.end;) {
    const char** last = used.data();
    for (std::size_t i = 0; i < used.size() && slot != view.end; ++i, slot += view.stride) {
      *last = slot;
      last += !load<ShortKey>(slot).is_empty_slot();
    }
    for (const char* const full : std::span(used.data(), last)) {
      writer_.append({{full, load<ShortKey>(full).size()}, {full + sizeof(ShortKey), value_size_}});
    }
  }
}

void ShortTable::flush() {
  write_records();
  slots_.release();
}

}  // namespace mrlocal::detail
