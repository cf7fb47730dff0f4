#include "map/long_table.h"

#include <array>

#include "record/key.h"

namespace mrlocal::detail {
namespace {

struct [[gnu::packed]] Slot {
  char* record;
  std::uint32_t tag;  // The top half of the hash, which is enough to find the slot's home again.
};

std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32); }

// The first slot from `slot` on that is empty or has this tag.
char* find_tag(Slots::View view, char* slot, std::uint32_t tag) {
  while (load<Slot>(slot).tag != tag && load<Slot>(slot).record != nullptr) slot = view.after(slot);
  return slot;
}

}  // namespace

LongTable::LongTable(std::size_t value_size, std::size_t most_bytes, RecordWriter& writer,
                     Memory& memory)
    : value_size_(value_size), slots_(sizeof(Slot), most_bytes, memory), writer_(writer) {}

Fold* LongTable::combine(std::span<const Probe> probes, Fold* folds) {
  if (probes.empty()) return folds;
  const auto move = [](const char* old, Slots::View view) {
    const auto moved = load<Slot>(old);
    if (moved.record == nullptr) return;
    char* slot = view.home(std::uint64_t{moved.tag} << 32);
    while (load<Slot>(slot).record != nullptr) slot = view.after(slot);
    store(slot, moved);
  };
  while (!slots_.reserve(probes.size(), move)) slots_.clear();
  const Slots::View view = slots_.view();

  // A probe misses the cache twice. Each loop starts all the misses of the next.
  for (const Probe& probe : probes) __builtin_prefetch(view.home(probe.hash), 1, 2);
  std::array<char*, Batch::max_size> candidates;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    candidates[i] = find_tag(view, view.home(probes[i].hash), tag_of(probes[i].hash));
    const auto record = reinterpret_cast<std::uintptr_t>(load<Slot>(candidates[i]).record);
    // NOLINTBEGIN(performance-no-int-to-ptr): it may be null, which a prefetch does not mind
    __builtin_prefetch(reinterpret_cast<const char*>(record), 1, 2);
    __builtin_prefetch(reinterpret_cast<const char*>(record + Batch::key_of(probes[i].staged).size() + 8), 1, 2);
    // NOLINTEND(performance-no-int-to-ptr)
  }

  std::size_t added = 0;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const std::string_view key = Batch::key_of(probes[i].staged);
    const char* const value = Batch::value_of(probes[i].staged);
    const std::uint32_t tag = tag_of(probes[i].hash);
    for (char* slot = candidates[i];; slot = find_tag(view, view.after(slot), tag)) {
      char* const start = load<Slot>(slot).record;
      if (start == nullptr) {
        store(slot, Slot{writer_.append({key, {value, value_size_}}), tag});
        ++added;
        break;
      }
      const Record record = writer_.unframed(start);
      if (record.key == key) {
        *folds++ = {start + (record.value.data() - start), value};
        break;
      }
    }
  }
  slots_.count_used(added);
  return folds;
}

}  // namespace mrlocal::detail
