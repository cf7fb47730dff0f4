// Emitted records on their way to the engine, in columns that vector code can read.

#pragma once

#include <array>
#include <cstddef>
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
};

// The keys and values that it gives out are padded.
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

  std::array<const char*, max_size> key_data;
  std::array<std::size_t, max_size> key_sizes;
  ByteBuffer values;
  std::size_t size = 0;
  const ValueLayout layout;
};

class Collector {
 public:
  virtual ~Collector() = default;
  // It may leave the batch in any state.
  virtual void collect(Batch& batch) = 0;
};

}  // namespace mrlocal::detail
