#include "map/value_packer.h"

#include <algorithm>

#include "mrlocal/detail/pack.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

// In values. Long enough for a table to learn the common words of a language.
constexpr std::size_t period = 1 << 18;
// A table that outgrows the cache costs more than the shuffle of the records that it saves.
constexpr std::size_t largest_table = 16 * mib;
constexpr std::size_t sparse_table = 4 * mib;

}  // namespace

ValuePacker::ValuePacker(std::uint64_t hash_seed, bool unfolded, RecordWriter& writer,
                         Memory& memory)
    : keys_(hash_seed),
      unfolded_(unfolded),
      writer_(writer),
      table_(TableValues::of_engine<OpenPack>(),
             {std::min(memory.plan().long_table, largest_table), sparse_table}, writer, memory),
      next_pause_(4 * period) {}

[[gnu::always_inline]] inline char* ValuePacker::append(const Record& record) {
  ++records_;
  return writer_.append(record, unfolded_);
}

// A key's packs double in size. The first has room for as many values as the key had in the last
// chunk.
void ValuePacker::open(OpenPack& pack, std::string_view key, std::size_t size) {
  static constexpr char blank[Pack::most_bytes + 1 + padding] = {};

  const bool is_first = std::exchange(pack.generation, generation_) != generation_;
  const std::size_t wanted = is_first ? std::exchange(pack.given, 0) - pack.room : pack.given;
  const std::size_t room = std::clamp<std::size_t>(wanted, 2, Pack::most_bytes / size);
  char* const start = append({key, {blank, room * size + 1}});
  pack.next = Record::value_at(start) + unfolded_;
  pack.room = static_cast<std::uint8_t>(room);
  pack.given = static_cast<std::uint16_t>(std::min(pack.given + room, 2 * Pack::most_bytes));
}

bool ValuePacker::pack(Batch& batch) {
  if (pause_ > 0) {
    pause_ -= std::min(pause_, batch.size);
    return false;
  }
  while (!table_.reserve(batch.size, false, keys_)) table_.discard();
  table_.find(batch, keys_, nullptr);
  const std::size_t size = batch.layout.size;
  constexpr std::size_t ahead = 16;  // Open packs lie all over the buffer.
  for (std::size_t i = 0, count = batch.size; i < count; ++i) {
    if (i + ahead < count && batch.key_sizes[i + ahead] < sizeof(ShortKey))
      __builtin_prefetch(reinterpret_cast<OpenPack*>(keys_.totals[i + ahead])->next, 1);
    if (batch.key_sizes[i] >= sizeof(ShortKey)) [[unlikely]] {
      append(batch.trimmed_record(i));
      continue;
    }
    auto& pack = *reinterpret_cast<OpenPack*>(keys_.totals[i]);
    const std::string_view value(batch.value(i), size);
    if (pack.room == 0 || pack.generation != generation_) open(pack, batch.key(i), size);
    const std::size_t room = --pack.room;
    char* const place = std::exchange(pack.next, pack.next + size);
    copy_exact(place, value)[room * size] = static_cast<char>(room);  // The pack's last byte.
  }
  values_ += batch.size;
  if (values_ < period) return true;
  if (2 * records_ > values_) {
    pause_ = std::exchange(next_pause_, 2 * next_pause_);
    table_.discard();
  }
  values_ = records_ = 0;
  return true;
}

}  // namespace mrlocal::detail
