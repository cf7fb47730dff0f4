#include "map/long_table.h"

#include <xxhash.h>

#include <array>

namespace mrlocal::detail {
namespace {

struct [[gnu::packed]] Slot {
  char* record;
  std::uint32_t tag;  // The top half of the hash, which is enough to find the slot's home again.
};

// The first slot from `slot` on that is empty or has this tag.
char* find_tag(Slots::View view, char* slot, std::uint32_t tag) {
  while (load<Slot>(slot).tag != tag && load<Slot>(slot).record != nullptr) slot = view.after(slot);
  return slot;
}

}  // namespace

LongTable::LongTable(std::size_t value_size, std::uint64_t seed, std::size_t most_bytes,
                     RecordWriter& writer, Memory& memory)
    : value_size_(value_size),
      seed_(seed),
      slots_(sizeof(Slot), offsetof(Slot, record), most_bytes, memory),
      writer_(writer) {}

std::uint64_t LongTable::hash(std::string_view key, std::uint64_t seed) {
  return XXH3_64bits_withSeed(key.data(), key.size(), seed);
}

void LongTable::combine(const StagedList& keys, Repetition& repetition, Folds& folds) {
  if (keys.size() == 0) return;
  const auto move = [](const char* old, Slots::View view) {
    const auto moved = load<Slot>(old);
    char* slot = view.home(std::uint64_t{moved.tag} << 32);
    while (load<Slot>(slot).record != nullptr) slot = view.after(slot);
    store(slot, moved);
  };
  while (!slots_.reserve(keys.size(), repetition, move)) slots_.clear();
  const Slots::View view = slots_.view();

  struct Probe {
    char* slot;
    std::uint32_t tag;
  };
  std::array<Probe, Batch::max_size> probes;
  const auto fetch_slot = [&](std::size_t i) {
    const std::uint64_t hashed = hash(Batch::key_of(keys[i]), seed_);
    probes[i] = {view.home(hashed), static_cast<std::uint32_t>(hashed >> 32)};
    __builtin_prefetch(probes[i].slot);
    __builtin_prefetch(probes[i].slot + 2 * sizeof(Slot) - 1);
    if (Repetition::samples(hashed)) repetition.sample(hashed);
  };
  const auto fetch_record = [&](std::size_t i) {
    probes[i].slot = find_tag(view, probes[i].slot, probes[i].tag);
    const char* const found = load<Slot>(probes[i].slot).record;
    const char* const record = found != nullptr ? found : Batch::key_of(keys[i]).data();
    __builtin_prefetch(record);
    __builtin_prefetch(record + Batch::key_of(keys[i]).size() + 8);
  };

  auto fold = folds.appender();
  std::size_t added = 0;
  const auto settle = [&](std::size_t i) {
    const std::string_view key = Batch::key_of(keys[i]);
    const char* const value = Batch::value_of(keys[i]);
    for (auto [slot, tag] = probes[i];; slot = find_tag(view, view.after(slot), tag)) {
      char* const start = load<Slot>(slot).record;
      if (start == nullptr) {
        store(slot, Slot{writer_.append({key, {value, value_size_}}), tag});
        ++added;
        return;
      }
      const Record record = writer_.unframed(start);
      if (record.key == key)
        return fold.add_if(true, {start + (record.value.data() - start), value});
    }
  };

  // A probe misses the cache at its slot and again at its record. The three steps run some keys
  // apart, so that both misses overlap with work on other keys.
  constexpr std::size_t apart = 48;
  for (std::size_t i = 0; i < keys.size() + 2 * apart; ++i) {
    if (i < keys.size()) fetch_slot(i);
    if (i - apart < keys.size()) fetch_record(i - apart);
    if (i - 2 * apart < keys.size()) settle(i - 2 * apart);
  }
  folds.close(fold);
  slots_.count_used(added);
}

}  // namespace mrlocal::detail
