// `emit` only notes a record. Whole batches then go through tight loops, which overlap their cache
// misses, and which are compiled once and not per job.

#pragma once

#include <cstddef>
#include <new>
#include <string_view>
#include <type_traits>

#include "mrlocal/detail/batch.h"
#include "mrlocal/detail/encoding.h"
#include "mrlocal/detail/sink.h"

namespace mrlocal::detail {

// Gathers one worker's records, and hands them to its sink a batch at a time.
class Batcher {
 public:
  Batcher(Sink::Local& sink, ValueLayout layout, const WorkerState& worker);

  // As the sink's, but for the records that are added in between.
  void begin(Position first) { sink_.begin(first); }
  void end(Position next);

  // `key` and `value` are of types that encode as the job's Key and Value do.
  template <class Value>
  [[gnu::always_inline]] void add(const auto& key, const auto& value) {
    constexpr bool has_text_key = String<std::decay_t<decltype(key)>>;
    if constexpr (Flat<Value> && has_text_key) {
      push<Value>(borrowed_.pads(key) ? std::string_view(key) : copy_text(key), value);
    } else if constexpr (Flat<Value>) {
      push<Value>(copy(key, None{}).key, value);
    } else if constexpr (has_text_key && String<Value>) {
      const Record record = borrowed_.pads(key) && borrowed_.pads(value)
                                ? Record{key, value}
                                : copy(std::string_view(key), std::string_view(value));
      push<Value>(record.key, record.value);
    } else {
      const Record record = copy(key, value);
      push<Value>(record.key, record.value);
    }
  }

  // The same for a padded record whose key and value are encoded already.
  template <class Value>
  [[gnu::always_inline]] void add_encoded(Record record) {
    if constexpr (Flat<Value>) {
      add<Value>(record.key, Decoder().value<Value>(record.value));
    } else {
      add<std::string_view>(record.key, record.value);
    }
  }

  // Keys and values inside `text` are not copied: it must stay unchanged until the next `borrow`.
  void borrow(StableText text);
  // Borrows a buffer of its own.
  char* scratch(std::size_t size);
  // Hands the batch on. A failure here fails the job, even if the job's code swallows it.
  void flush();

 private:
  void make_way(std::size_t bound);

  // Encodes both into `copies_`.
  Record copy(const auto& key, const auto& value) {
    const std::size_t bound = encoded_bound(key) + encoded_bound(value);
    if (bound >= copies_.spare()) [[unlikely]] {
      make_way(bound);
    }
    char* const start = copies_.room(bound);
    char* const key_end = encode(start, key);
    char* const end = encode(key_end, value);
    copies_.set_end(end);
    return {{start, key_end}, {key_end, end}};
  }
  std::string_view copy_text(std::string_view key);

  template <class Value>
  [[gnu::always_inline]] void push(std::string_view key, const auto& value) {
    constexpr ValueLayout layout = ValueLayout::of<Value>();
    const std::size_t index = batch_.size;
    char* const held = batch_.values.data() + index * layout.size;
    batch_.key_data[index] = key.data();
    batch_.key_sizes[index] = key.size();
    if constexpr (!Flat<Value>) {
      store_view(held, value);
    } else if constexpr (layout.size > 0 && alignof(Value) <= alignof(std::max_align_t)) {
      ::new (held) Value(as_decoded<Value>(value));  // Field by field, which `store` would not be.
    } else if constexpr (layout.size > 0) {
      store(held, as_decoded<Value>(value));
    }
    batch_.size = index + 1;
    if (index + 1 == Batch::capacity(layout)) [[unlikely]] {
      flush();
    }
  }

  alignas(64) Batch batch_;
  StableText borrowed_;
  ByteBuffer copies_;
  ByteBuffer scratch_;
  Sink::Local& sink_;
  const WorkerState& worker_;
};

}  // namespace mrlocal::detail
