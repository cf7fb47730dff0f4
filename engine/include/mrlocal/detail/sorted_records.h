// Records in key order, as the shuffle hands them to a reducer. For one thread at a time.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "mrlocal/detail/record.h"

namespace mrlocal::detail {

// One record of a sorted sequence.
struct Entry {
  // While sorting, some bytes of the key. Afterwards, 1 if the key equals the one before, else 0.
  std::uint64_t word;
  const char* record;
};

class Cursor {
 public:
  // So many entries past the end of a batch may be read, though they mean nothing.
  static constexpr std::size_t lookahead = 16;

  virtual ~Cursor() = default;
  // The next batch, which lasts until the next call. It is empty at the end, and only there.
  virtual std::span<const Entry> next() = 0;
  // Whether it is known that the latest batch was the last.
  virtual bool is_exhausted() const { return false; }
  // Whether the records themselves stay where they are for as long as a reducer may view them.
  virtual bool records_stay() const = 0;
};

// What the shuffle has added around a record. See RecordLayout.
struct Affixes {
  // The chunk index that ends `value` has its length, less one, in the low bits of its last byte.
  static std::size_t chunk_index_size(std::string_view value) {
    return (static_cast<std::size_t>(*(value.data() + value.size() - 1)) & 3) + 1;
  }

  std::size_t key_prefix = 0;
  bool has_chunk_index = false;
  // Each value is the address of a state, and not its encoding; or else `unfolded_mark` and a value
  // as it was emitted. No such address is odd.
  bool points_to_states = false;
  static constexpr char unfolded_mark = 1;
};

// Steps through a cursor, and hides the affixes.
class SortedRecords {
 public:
  explicit SortedRecords(Cursor& cursor, Affixes affixes = {})
      : cursor_(cursor), records_stay_(cursor.records_stay()), affixes_(affixes) {
    refill();
  }

  bool records_stay() const { return records_stay_; }
  bool points_to_states() const { return affixes_.points_to_states; }
  bool empty() const { return next_ == end_; }
  bool repeats_key() const { return next_->word != 0; }
  [[gnu::always_inline]] Record front() const {
    const auto [key, value] = Record::at(next_->record);
    const std::size_t suffix = affixes_.has_chunk_index ? Affixes::chunk_index_size(value) : 0;
    return {{key.data() + affixes_.key_prefix, key.size() - affixes_.key_prefix},
            {value.data(), value.size() - suffix}};
  }

  [[gnu::always_inline]] void pop() {
    // Sorted records lie all over their range.
    const auto ahead = reinterpret_cast<std::uintptr_t>(next_[Cursor::lookahead].record);
    prefetch_address(ahead);
    prefetch_address(ahead + 32);
    prefetch_address(ahead + 96);
    if (++next_ == end_) [[unlikely]] {
      refill();
    }
  }

  // Starts to fetch the state that a later record points to.
  [[gnu::always_inline]] void prefetch_state() const {
    constexpr std::ptrdiff_t distance = Cursor::lookahead / 2;
    if (end_ - next_ <= distance) return;
    const std::string_view address = Record::at(next_[distance].record).value;
    if (address[0] != Affixes::unfolded_mark) prefetch_address(load_trimmed(address));
  }

  // How many records the cursor has yielded, plus the further values of packs, as `count_more` has
  // them.
  std::uint64_t count() const { return count_; }
  void count_more(std::size_t values) { count_ += values; }

 private:
  void refill() {
    const std::span<const Entry> batch = cursor_.next();
    next_ = batch.data();
    end_ = next_ + batch.size();
    count_ += batch.size();
  }

  Cursor& cursor_;
  bool records_stay_;
  Affixes affixes_;
  const Entry* next_ = nullptr;
  const Entry* end_ = nullptr;
  std::uint64_t count_ = 0;
};

}  // namespace mrlocal::detail
