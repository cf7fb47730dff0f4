// What the combiner works out about a batch's keys, a vector of them at a time. This is where keys
// are hashed. For one thread at a time.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "map/batch_mask.h"
#include "map/slots.h"
#include "mrlocal/detail/batch.h"

namespace mrlocal::detail {

// A key of up to 15 bytes: those, zero-filled, and last the length plus one, so that trailing NULs
// stay distinct and no key looks like an empty slot. In a slot, its value follows it.
struct ShortKey {
  std::size_t size() const { return (high >> 56) - 1; }
  bool is_empty_slot() const { return high == 0; }
  bool operator==(ShortKey other) const { return ((low ^ other.low) | (high ^ other.high)) == 0; }

  std::uint64_t low;
  std::uint64_t high;
};

struct alignas(64) KeyColumns {
  template <class T>
  using Column = std::array<T, Batch::max_size>;

  // New for every run, so that no fixed input makes the tables quadratic.
  static std::uint64_t random_seed();

  explicit KeyColumns(std::uint64_t hash_seed) : seed(hash_seed) {}

  // Packs and hashes the short keys, and marks the others `too_long`.
  void pack(Batch& batch);
  // Does that, and looks at each short key's home slot, which fills in `totals` and `away`.
  void look_up(Batch& batch, Slots::View table);
  // Hashes the keys that were too long. `hash` and `sampled` then go by position in `keys`.
  void hash_long(const Batch& batch, Indices keys);
  // Hashes the short keys in these slots.
  void hash_slots(const Slots::List& slots);

  ShortKey operator[](std::size_t index) const { return {low[index], high[index]}; }

  Column<std::uint64_t> low;
  Column<std::uint64_t> high;
  Column<std::uint64_t> hash;  // Its highest and its lowest bits are its best.
  Column<char*> totals;        // The value in the home slot; later, the key's own.
  BatchMask too_long;
  BatchMask sampled;  // The hashes that CardinalityEstimator wants to see.
  BatchMask away;     // The short keys that are not in their home slots.
  std::uint64_t seed;
};

}  // namespace mrlocal::detail
