// Emitted records on their way to the engine, in columns that vector code can read.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrlocal/detail/record.h"
#include "mrlocal/detail/shape.h"

namespace mrlocal::detail {

// A batch holds a flat value itself, and of any other the view of its encoding.
struct ValueLayout {
  template <class Value>
  static constexpr ValueLayout of() {
    if constexpr (Flat<Value>) {
      return {true, flat_size<Value>};
    } else {
      return {false, sizeof(std::string_view)};
    }
  }

  bool flat = true;
  std::size_t size = 0;
  bool are_states = false;  // They are a job's `State`s, to be merged, and not its values.
};

// Up to a few thousand records, as views of their encoded keys and as their values. The keys and
// values that it gives out are padded.
struct Batch {
  static constexpr std::size_t max_size = 2048;

  // Fewer if values are large, so that a batch stays in the cache.
  static constexpr std::size_t capacity(ValueLayout values) {
    constexpr std::size_t cached = 16 * max_size;
    return values.size * max_size <= cached ? max_size : (cached + values.size - 1) / values.size;
  }

  explicit Batch(ValueLayout value_layout) : layout(value_layout) {
    values.room(capacity(layout) * layout.size);
  }

  std::string_view key(std::size_t index) const { return {key_data[index], key_sizes[index]}; }
  char* value(std::size_t index) const { return values.data() + index * layout.size; }

  // `known` is the layout, from a caller that knows it at compile time.
  Record record(std::size_t index, ValueLayout known) const {
    const char* const held = values.data() + index * known.size;
    return {key(index), known.flat ? std::string_view(held, known.size) : load_view(held)};
  }

  // The same for a record that is to be stored. A flat value of 8 bytes loses its zero high bytes,
  // down to one byte for a small count. For short keys that saves a third of the shuffle.
  Record trimmed_record(std::size_t index) const { return trimmed(record(index, layout), layout); }
  static Record trimmed(Record record, ValueLayout values) {
    if (!values.flat || values.size != sizeof(std::uint64_t)) return record;
    // x86-64's baseline instruction for counting zeros from the top is slow on AMD's CPUs.
    const std::uint64_t reversed = swap_bytes(load<std::uint64_t>(record.value.data()) | 1);
    const auto zeros = static_cast<std::size_t>(__builtin_ctzll(reversed)) / 8;
    return {record.key, {record.value.data(), values.size - zeros}};
  }

  // Adds a padded record that was stored, without copying what it views. REQUIRES: there is room.
  void add(Record record) {
    key_data[size] = record.key.data();
    key_sizes[size] = record.key.size();
    char* const held = value(size++);
    if (!layout.flat) {
      store_view(held, record.value);
    } else if (layout.size == sizeof(std::uint64_t)) {
      store(held, load_trimmed(record.value));
    } else {
      copy_exact(held, record.value);
    }
  }

  std::array<const char*, max_size> key_data;
  std::array<std::size_t, max_size> key_sizes;
  ByteBuffer values;
  std::size_t size = 0;
  const ValueLayout layout;
};

}  // namespace mrlocal::detail
