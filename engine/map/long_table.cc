#include "map/long_table.h"

#include <cstdint>
#include <string_view>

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

void move_slots(const Slots::List& old, Slots::View view) {
  for (std::size_t i = 0; i < old.size; ++i) {
    const auto moved = load<Slot>(old.slots[i]);
    char* slot = view.home(std::uint64_t{moved.tag} << 32);
    while (load<Slot>(slot).record != nullptr) slot = view.after(slot);
    store(slot, moved);
  }
}

}  // namespace

LongTable::LongTable(TableValues values, Slots::Limits limits, RecordWriter& writer, Memory& memory)
    : values_(values),
      slots_(sizeof(Slot), offsetof(Slot, record), limits, memory),
      writer_(writer) {}

bool LongTable::reserve(std::size_t more, bool may_grow_large) {
  return more == 0 || slots_.reserve(more, may_grow_large, move_slots);
}

void LongTable::unpack(std::string_view& parcel, Batch& batch, KeyColumns& keys) {
  const char* next = parcel.data();
  const char* const end = next + parcel.size();
  const std::size_t capacity = Batch::capacity(batch.layout);
  for (batch.size = 0; batch.size < capacity && next != end;) {
    const Record record = Record::at(next + sizeof(Slot::tag));
    keys.hash[batch.size] = std::uint64_t{load<decltype(Slot::tag)>(next)} << 32;
    batch.add(record);
    next = record.end();
  }
  parcel = {next, end};
}

std::size_t LongTable::find(const Batch& batch, Indices chosen, KeyColumns& keys,
                            Outbox* overflow) {
  const Slots::View view = slots_.view();

  KeyColumns::Column<char*> slots;
  const auto fetch_slot = [&](std::size_t i) {
    slots[i] = view.home(keys.hash[i]);
    __builtin_prefetch(slots[i]);
    __builtin_prefetch(slots[i] + 2 * sizeof(Slot) - 1);
  };
  const auto fetch_record = [&](std::size_t i) {
    slots[i] = find_tag(view, slots[i], tag_of(keys.hash[i]));
    const char* const found = load<Slot>(slots[i]).record;
    const char* const record = found != nullptr ? found : slots[i];
    __builtin_prefetch(record);
    __builtin_prefetch(record + batch.key_sizes[chosen[i]] + 8);
  };

  std::size_t added = 0;
  const auto settle = [&](std::size_t index, char* slot, std::uint64_t hash) -> char* {
    const std::uint32_t tag = tag_of(hash);
    const std::string_view key = batch.key(index);
    for (; char* const start = load<Slot>(slot).record;
         slot = find_tag(view, view.after(slot), tag)) {
      const Record record = writer_.as_emitted(start);
      if (keys_equal(record.key, key)) return start + (record.value.data() - start);
    }
    if (overflow != nullptr) {
      const std::string_view value = batch.trimmed_record(index).value;
      char*& end =
          overflow->end_for(hash, sizeof tag + Record::max_header + key.size() + value.size());
      store(end, tag);
      char* const after_header = Record::write_header(end + sizeof tag, key.size(), value.size());
      end = copy_padded(copy_padded(after_header, key), value);
      return nullptr;
    }
    static constexpr char zeros[padding] = {};
    const char* const value = values_.start_as_zeros ? zeros : batch.value(index);
    char* const start = writer_.append({key, {value, values_.size}});
    store(slot, Slot{start, tag});
    ++added;
    return values_.start_as_zeros ? Record::value_at(start) : nullptr;
  };
  // A probe misses the cache at its slot and again at its record. So the three steps run some keys
  // apart, and the misses overlap with work on other keys.
  constexpr std::size_t lag = 24;
  for (std::size_t i = 0, size = chosen.size(); i < size + 2 * lag; ++i) {
    if (i < size) fetch_slot(i);
    if (i - lag < size) fetch_record(i - lag);
    if (const std::size_t due = i - 2 * lag; due < size)
      keys.totals[chosen[due]] = settle(chosen[due], slots[due], keys.hash[due]);
  }
  slots_.count_used(added);
  return added;
}

}  // namespace mrlocal::detail
