// `emit` only notes a record. Whole batches then go through tight loops, which overlap their cache
// misses, and which are compiled once and not per job.

#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "mrlocal/detail/encoding.h"
#include "mrlocal/detail/record.h"
#include "mrlocal/detail/task.h"

namespace mrlocal::detail {

// A staged record is the view of its key, then a flat value or the view of an encoded one.
struct StagedLayout {
  bool flat = true;
  std::size_t value_size = 0;

  template <class Value>
  static constexpr StagedLayout of() {
    if constexpr (Flat<Value>) {
      return {true, flat_size<Value>};
    } else {
      return {false, sizeof(std::string_view)};
    }
  }
  constexpr std::size_t stride() const {
    return sizeof(std::string_view) + (value_size + 7) / 8 * 8;
  }
};

// Staged records. Their keys and values are padded.
struct Batch {
  static constexpr std::size_t max_size = 512;
  static constexpr std::size_t key_size = sizeof(std::string_view);

  static std::string_view key_of(const char* staged) { return load_view(staged); }
  static const char* value_of(const char* staged) { return staged + key_size; }

  const char* staged(std::size_t index) const { return first + index * layout.stride(); }
  Record operator[](std::size_t index) const {
    const char* const value = value_of(staged(index));
    return {key_of(staged(index)),
            {layout.flat ? value : load_view(value).data(),
             layout.flat ? layout.value_size : load_view(value).size()}};
  }

  const char* first;
  std::size_t size;
  StagedLayout layout;
};

class Collector {
 public:
  virtual ~Collector() = default;
  virtual void collect(Batch batch) = 0;
};

class Stage {
 public:
  Stage(Collector& collector, StagedLayout layout, const Task& task);

  // `key` and `value` are of types that encode as the job's Key and Value do.
  template <class Value>
  [[gnu::always_inline]] void add(const auto& key, const auto& value) {
    if constexpr (String<std::decay_t<decltype(key)>> && (Flat<Value> || String<Value>)) {
      bool in_place = borrowed_.pads(key);
      if constexpr (String<Value>) in_place = in_place && borrowed_.pads(value);
      if (in_place) [[likely]] {
        return push<Value>(key, value);
      }
      add_copy<Value, std::string_view, std::conditional_t<String<Value>, std::string_view, Value>>(
          key, value);
    } else {
      add_copy<Value, decltype(key), decltype(value)>(key, value);
    }
  }

  // Keys and values inside `text` are not copied: it must stay unchanged until the next `borrow`.
  void borrow(std::string_view text);
  // Borrows a buffer of the stage's own.
  char* scratch(std::size_t size);
  // Hands on what is staged. A failure here fails the job, even if the job's code swallows it.
  void flush();

 private:
  void make_way(std::size_t bound);

  template <class Value, class KeyArgument, class ValueArgument>
  void add_copy(KeyArgument key, ValueArgument value) {
    std::size_t bound = encoded_bound(key);
    if constexpr (!Flat<Value>) bound += encoded_bound(value);
    if (bound >= copies_.spare()) [[unlikely]] {
      make_way(bound);
    }
    char* const start = copies_.room(bound);
    char* const key_end = encode(start, key);
    if constexpr (Flat<Value>) {
      copies_.set_end(key_end);
      push<Value>({start, key_end}, value);
    } else {
      char* const value_end = encode(key_end, value);
      copies_.set_end(value_end);
      push<Value>({start, key_end}, std::string_view(key_end, value_end));
    }
  }

  template <class Value>
  [[gnu::always_inline]] void push(std::string_view key, const auto& value) {
    constexpr StagedLayout layout = StagedLayout::of<Value>();
    char* const staged = next_;
    char* const next = staged + layout.stride();
    const bool full = next == end_;
    store_view(staged, key);
    if constexpr (!Flat<Value>) {
      store_view(staged + Batch::key_size, value);
    } else if constexpr (layout.value_size > 0) {
      store<Value>(staged + Batch::key_size, value);
    }
    next_ = next;
    if (full) [[unlikely]] {
      flush();
    }
  }

  char* next_;
  char* end_;
  StableText borrowed_;
  ByteBuffer staged_;
  ByteBuffer copies_;
  ByteBuffer scratch_;
  StagedLayout layout_;
  Collector& collector_;
  const Task& task_;
};

}  // namespace mrlocal::detail
