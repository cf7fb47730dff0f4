// Where finished records go: into a buffer, as lines of text or as encoded records.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "mrlocal/detail/encoding.h"
#include "mrlocal/detail/print.h"
#include "mrlocal/detail/record.h"

namespace mrlocal::detail {

struct TextFormat {
  std::string separator;
  std::string line_end;
};

class Sink {
 public:
  // With no format, records stay encoded. `drain` is called when `drain_at` bytes have gathered.
  Sink(const TextFormat* format, std::size_t drain_at) : drain_at_(drain_at), format_(format) {}
  virtual ~Sink() = default;

  // Takes a record whose key is padded.
  template <class Key, class Value>
  void write(Record record) {
    if (format_ == nullptr) {
      write_encoded(record);
    } else {
      write_line<Key>(record.key, decoder_.value<Value>(record.value));
    }
  }

  // The same, for a value that is already decoded.
  template <class Key, class Value>
  void write(std::string_view key, const Value& value) {
    if (format_ != nullptr) {
      write_line<Key>(key, value);
    } else if constexpr (Flat<Value>) {
      write_encoded({key, {reinterpret_cast<const char*>(&value), flat_size<Value>}});
    } else {
      encoded_.set_end(encode(encoded_.room(encoded_bound(value)), value));
      write_encoded({key, encoded_.view()});
      encoded_.clear();
    }
  }

  void write_encoded(Record record) {
    const std::size_t size = record.key.size() + record.value.size();
    if (size > max_record_size) [[unlikely]] {
      refuse_record(size, max_record_size);
    }
    char* out = bytes_.room(Record::max_header + size);
    out = Record::write_header(out, record.key.size(), record.value.size());
    bytes_.set_end(copy_exact(copy_padded(out, record.key), record.value));
    end_record();
  }

  std::uint64_t records() const { return records_; }

  static constexpr std::size_t max_record_size = std::size_t{1} << 30;
  [[noreturn]] static void refuse_record(std::size_t size, std::size_t limit);

 protected:
  // Takes what it can of `bytes_`, which holds whole records.
  virtual void drain() = 0;

  ByteBuffer bytes_;
  std::size_t drain_at_;

 private:
  template <class Key, class Value>
  void write_line(std::string_view key, const Value& value) {
    constexpr bool has_key = !std::same_as<Key, None>;
    constexpr bool has_value = !std::same_as<Value, None>;
    if constexpr (String<Key>) {
      bytes_.append_padded(key);
    } else {
      print(bytes_, key_decoder_.key<Key>(key));
    }
    if (has_key && has_value) write_mark(format_->separator);
    print(bytes_, value);
    if (has_key || has_value) write_mark(format_->line_end);
    end_record();
  }

  void write_mark(const std::string& mark) {
    if (mark.size() == 1) [[likely]] {
      char* const out = bytes_.room(1);
      *out = mark[0];
      bytes_.set_end(out + 1);
    } else {
      bytes_.append(mark);
    }
  }

  void end_record() {
    ++records_;
    if (bytes_.size() >= drain_at_) [[unlikely]] {
      drain();
    }
  }

  const TextFormat* format_;
  std::uint64_t records_ = 0;
  Decoder key_decoder_;
  Decoder decoder_;
  ByteBuffer encoded_;
};

}  // namespace mrlocal::detail
