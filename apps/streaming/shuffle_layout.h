// How Streaming's keys and values travel through the engine, which sorts and hashes plain bytes.

#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "mrlocal/sort_key.h"
#include "streaming/aggregate.h"
#include "streaming/setup.h"

namespace mrlocal::streaming {

// Where the order is not that of the key's bytes, the engine's key is the part's number and then a
// sort key, and the real key rides in front of the value.
class ShuffleLayout {
 public:
  explicit ShuffleLayout(const Setup& setup)
      : setup_(&setup),
        keys_are_numbers_(!setup.mapper && setup.input_keys == InputKeys::offsets),
        carries_key_(setup.reducers > 0 &&
                     (setup.comparator || setup.aggregates || keys_are_numbers_)) {}

  void emit(std::string_view key, std::string_view value, auto& out) {
    if (!carries_key_) return out.emit(key, value);
    const auto part = static_cast<std::uint16_t>(part_of(key));
    key_.assign(reinterpret_cast<const char*>(&part), sizeof part);
    if (setup_->comparator) {
      setup_->comparator->append_sort_key(key, key_);
    } else if (keys_are_numbers_) {
      append_sort_field(key_, *parse_number<std::uint64_t>(key));
    }
    if (setup_->aggregates) {
      append_sort_field(key_, key);
      key_ += Aggregator::item_of(key, value);
    }
    const auto key_size = static_cast<std::uint32_t>(key.size());
    value_.assign(reinterpret_cast<const char*>(&key_size), sizeof key_size)
        .append(key)
        .append(value);
    out.emit(key_, value_);
  }

  std::uint32_t partition(std::string_view key) const {
    return carries_key_ ? leading<std::uint16_t>(key) : part_of(key);
  }

  bool carries_key() const { return carries_key_; }
  std::pair<std::string_view, std::string_view> unpack(std::string_view key,
                                                       std::string_view value) const {
    if (!carries_key_) return {key, value};
    const auto key_size = leading<std::uint32_t>(value);
    value.remove_prefix(sizeof key_size);
    return {value.substr(0, key_size), value.substr(key_size)};
  }

 private:
  template <class Number>
  static Number leading(std::string_view bytes) {
    Number number = 0;
    std::memcpy(&number, bytes.data(), sizeof number);
    return number;
  }

  std::uint32_t part_of(std::string_view key) const {
    if (setup_->reducers == 1) return 0;
    const std::uint32_t hash = setup_->partitioner ? setup_->partitioner->hash(key)
                               : keys_are_numbers_
                                   ? static_cast<std::uint32_t>(*parse_number<std::uint64_t>(key))
                                   : text_hash(key);
    return (hash & 0x7FFFFFFF) % static_cast<std::uint32_t>(setup_->reducers);
  }

  const Setup* setup_;
  bool keys_are_numbers_;
  bool carries_key_;
  std::string key_;
  std::string value_;
};

}  // namespace mrlocal::streaming
