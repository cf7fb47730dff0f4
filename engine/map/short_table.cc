#include "map/short_table.h"

#include <algorithm>
#include <utility>

namespace mrlocal::detail {

ShortTable::ShortTable(TableValues values, Slots::Limits limits, RecordWriter& writer,
                       Memory& memory)
    : values_(values),
      slots_(sizeof(ShortKey) + round_up(values.size, 8), offsetof(ShortKey, high), limits, memory),
      writer_(writer) {}

bool ShortTable::reserve(std::size_t more, bool may_grow_large, KeyColumns& keys) {
  const auto move = [&](const Slots::List& old, Slots::View view) {
    keys.hash_slots(old);
    for (std::size_t i = 0; i < old.size; ++i) {
      char* slot = view.home(keys.hash[i]);
      while (!load<ShortKey>(slot).is_empty_slot()) slot = view.after(slot);
      store(slot, load<ShortKey>(old.slots[i]));
      copy_exact(slot + sizeof(ShortKey), {old.slots[i] + sizeof(ShortKey), values_.size});
    }
  };
  return slots_.reserve(more, may_grow_large, move);
}

std::size_t ShortTable::find(Batch& batch, KeyColumns& keys, Outbox* overflow) {
  const Slots::View view = slots_.view();
  keys.look_up(batch, view);

  const Indices away = keys.away.list(batch.size);
  if (overflow != nullptr) {
    // A probe of a full table is long. The few keys that it would find may as well be passed on.
    // They travel as slots. Hashing such a key again costs less than carrying its hash.
    for (const std::size_t i : away) {
      char*& end = overflow->end_for(keys.hash[i], view.stride);
      char* const slot = std::exchange(end, end + view.stride);
      store(slot, keys.low[i]);
      store(slot + sizeof(ShortKey::low), keys.high[i]);
      copy_padded(slot + sizeof(ShortKey), {batch.value(i), values_.size});
      keys.totals[i] = nullptr;
    }
    return 0;
  }
  // Each round takes every key that is left one slot on. What it finds there is a coin toss, so
  // nothing branches on that, and the cache misses of a round overlap.
  KeyColumns::Column<std::uint16_t> left, fresh;
  std::size_t added = 0;
  for (Indices round = away; !round.empty();) {
    std::size_t count = 0;
    for (const std::uint16_t i : round) {
      const ShortKey key = keys[i];
      char* const slot = keys.totals[i] - sizeof key;
      const auto held = load<ShortKey>(slot);
      const std::uint64_t if_empty = -std::uint64_t{held.is_empty_slot()};
      const ShortKey now{held.low | (key.low & if_empty), held.high | (key.high & if_empty)};
      store(slot, now.low);
      store(slot + sizeof now.low, now.high);
      const bool goes_on = now != key;
      char* const next = slot + (view.stride & -std::size_t{goes_on});
      keys.totals[i] = (next == view.end ? view.first : next) + sizeof key;
      __builtin_prefetch(keys.totals[i] + 7);
      fresh[added] = left[count] = i;
      added -= if_empty;
      count += goes_on;
    }
    round = {left.data(), count};
  }
  for (std::size_t n = 0; n < added && !values_.start_as_zeros; ++n) {
    const std::size_t i = fresh[n];
    copy_exact(std::exchange(keys.totals[i], nullptr), {batch.value(i), values_.size});
  }
  slots_.count_used(added);
  return added;
}

void ShortTable::unpack(std::string_view& parcel, Batch& batch) const {
  const std::size_t stride = slots_.view().stride;
  const std::size_t size = values_.size;
  const std::size_t count = std::min(parcel.size() / stride, Batch::capacity(batch.layout));
  const char* slot = parcel.data();
  char* value = batch.value(0);
  for (std::size_t i = 0; i < count; ++i, slot += stride) {
    batch.key_data[i] = slot;
    batch.key_sizes[i] = load<ShortKey>(slot).size();
    value = copy_padded(value, {slot + sizeof(ShortKey), size});
  }
  batch.size = count;
  parcel.remove_prefix(count * stride);
}

void ShortTable::write_records() {
  slots_.list_used([&](const Slots::List& used) {
    for (const char* const slot : std::span(used.slots).first(used.size)) {
      const Record record{{slot, load<ShortKey>(slot).size()},
                          {slot + sizeof(ShortKey), values_.size}};
      writer_.append(Batch::trimmed(record, values_));
    }
  });
}

void ShortTable::clear() {
  write_records();
  slots_.clear();
}

void ShortTable::release() {
  write_records();
  slots_.release();
}

}  // namespace mrlocal::detail
