// The reduce side's view of sorted records: one value per key if the job folds, and their
// groups.

#pragma once

#include <bit>
#include <cstddef>
#include <string_view>
#include <utility>

#include "mrlocal/detail/encoding.h"
#include "mrlocal/detail/fold.h"
#include "mrlocal/detail/heap_size.h"
#include "mrlocal/detail/pack.h"
#include "mrlocal/detail/sorted_records.h"

namespace mrlocal::detail {

// Throws if one key's state, which holds so many bytes, is too large for the job's budget.
void check_state_size(std::size_t bytes, const WorkerState& worker);

// Reads sorted records. If the job folds, the records of one key are read as one. States that the
// records point to are moved from.
template <class Job>
class CombiningReader {
 public:
  using Total = TotalOf<Job>;

  CombiningReader(const Job& job, SortedRecords& records, const WorkerState& worker)
      : job_(job), records_(records), worker_(worker) {}

  // Moves to the first record, and then on. Returns false past the last.
  [[gnu::always_inline]] bool next() {
    if constexpr (yields_packed) {
      is_in_pack_ = !pack_.empty();
      if (is_in_pack_) return record_.value = Pack::take<Value>(pack_), true;
    }
    if (!Folds<Job> && std::exchange(started_, true)) records_.pop();
    if (records_.empty()) return false;
    const auto [key, stored] = records_.front();
    const std::string_view first = yields_packed ? open_pack(stored) : stored;
    set_view(record_.key, key.data(), key.size());
    set_view(record_.value, first.data(), first.size());
    if constexpr (Folds<Job>) {
      if (is_unfolded(record_.value)) {
        total_ = Total{};
        add_unfolded<true>(record_.value);
      } else {
        total_ = take(record_.value);
      }
      if (!records_.records_stay()) {  // Its batch may end before its values do.
        key_copy_.assign_padded(record_.key);
        record_.key = key_copy_.view();
      }
      std::size_t merged = 0;
      for (records_.pop(); !records_.empty() && records_.repeats_key(); records_.pop()) {
        if (std::has_single_bit(merged)) check_size();
        const std::string_view value = records_.front().value;
        is_unfolded(value) ? add_unfolded<false>(value) : merge_totals(job_, total_, take(value));
        ++merged;
      }
      check_size();
    }
    return true;
  }

  bool repeats_key() const {
    return (yields_packed && is_in_pack_) || (!Folds<Job> && records_.repeats_key());
  }
  // Encoded. It lasts until the next `next`, unless the records stay. If the job folds, the value
  // is `total` instead.
  const Record& record() const { return record_; }
  Total& total() { return total_; }

 private:
  using Value = typename Job::Value;
  static constexpr bool has_packs = Pack::suits(ValueLayout::of<Value>());
  static constexpr bool yields_packed = has_packs && !Folds<Job>;

  bool is_unfolded(std::string_view value) const {
    return KeepsStates<Job> && records_.points_to_states() && value[0] == Affixes::unfolded_mark;
  }
  [[gnu::always_inline]] std::string_view open_pack(std::string_view stored) {
    const std::string_view first = Pack::split<Value>(stored, pack_);
    if (!pack_.empty()) records_.count_more(pack_.size() / sizeof(Value));
    return first;
  }

  template <bool is_first>
  void add_unfolded(std::string_view marked) {
    auto first = decoder_.value<Value>(open_pack({marked.data() + 1, marked.size() - 1}));
    is_first ? add_first_value(job_, total_, std::move(first))
             : add_value(job_, total_, std::move(first));
    if constexpr (has_packs) {
      for (std::string_view rest = std::exchange(pack_, {}); !rest.empty();)
        add_value(job_, total_, decoder_.value<Value>(Pack::take<Value>(rest)));
    }
  }

  [[gnu::always_inline]] Total take(std::string_view value) {
    if constexpr (KeepsStates<Job>) {
      if (records_.points_to_states()) {
        records_.prefetch_state();
        return as_decoded(std::move(*std::bit_cast<Total*>(load_trimmed(value))));
      }
    }
    return decoder_.value<Total>(value);
  }

  void check_size() const {
    constexpr std::size_t fits_any_budget = 1 << 20;
    if (const std::size_t bytes = heap_size(total_); bytes > fits_any_budget) [[unlikely]] {
      check_state_size(bytes, worker_);
    }
  }

  const Job& job_;
  SortedRecords& records_;
  const WorkerState& worker_;
  bool started_ = false;
  Record record_;
  std::string_view pack_;    // The values of its pack that are still to come.
  bool is_in_pack_ = false;  // Past the first.
  Total total_{};
  ByteBuffer key_copy_;
  Decoder decoder_;
};

// Decodes the fields of a key that say which group it is in.
template <class Job>
void read_group(Decoder& decoder, std::string_view bytes, auto& key) {
  decoder.start(bytes);
  if constexpr (Grouped<Job>) {
    for_each_field<Job::group_fields>(key, [&](auto& field, auto) { decoder.read<false>(field); });
  } else {
    decoder.read(key);
  }
}

// The bytes of those fields.
template <class Job>
std::string_view group_of(std::string_view bytes) {
  if constexpr (!Grouped<Job>) return bytes;
  typename Job::Key key{};
  Decoder decoder;
  read_group<Job>(decoder, bytes, key);
  return {bytes.data(), decoder.position()};
}

}  // namespace mrlocal::detail
