// Where finished records go: into a buffer, as lines of text or as encoded records.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrlocal/detail/encoding.h"
#include "mrlocal/detail/print.h"
#include "mrlocal/detail/record.h"

namespace mrlocal::detail {

// It must outlive the sinks that are given it.
struct TextFormat {
  std::string_view separator;
  std::string_view line_end;
};

class Sink {
 public:
  // With no format, records stay encoded. `drain` is called when `drain_at` bytes have gathered.
  Sink(const TextFormat* format, std::size_t drain_at)
      : drain_at_(drain_at), as_text_(format != nullptr) {
    if (!as_text_) return;
    separator_ = Mark(format->separator);
    line_end_ = Mark(format->line_end);
    marks_size_ = format->separator.size() + format->line_end.size();
  }
  virtual ~Sink() = default;

  // Takes a record whose key is padded.
  template <class Key, class Value>
  void write(Record record) {
    if (!as_text_) {
      write_encoded(record);
    } else {
      write_line<Key>(record.key, decoder_.value<Value>(record.value));
    }
  }

  // The same, for a value that is already decoded.
  template <class Key, class Value>
  [[gnu::always_inline]] void write(std::string_view key, const Value& value) {
    if (as_text_) {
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
    if (size > Record::max_size) [[unlikely]] {
      Record::refuse(size, Record::max_size);
    }
    char* out = bytes_.room(Record::max_header + size);
    out = Record::write_header(out, record.key.size(), record.value.size());
    bytes_.set_end(copy_exact(copy_padded(out, record.key), record.value));
    end_record();
  }

  std::uint64_t records() const { return records_; }

 protected:
  // Takes what it can of `bytes_`, which holds whole records.
  virtual void drain() = 0;

  ByteBuffer bytes_;
  std::size_t drain_at_;

 private:
  // Nearly always one byte.
  struct Mark {
    explicit Mark(std::string_view mark = {}) : text(mark), first(mark.empty() ? '\0' : mark[0]) {}
    char* copy_to(char* out) const {
      if (text.size() != 1) [[unlikely]] {
        return copy_exact(out, text);
      }
      *out = first;
      return out + 1;
    }

    std::string_view text;
    char first;
  };

  template <class Key, class Value>
  [[gnu::always_inline]] void write_line(std::string_view key, const Value& value) {
    if constexpr (String<Key>) {
      char* const start = bytes_.room(key.size() + printed_bound(value) + marks_size_);
      end_line<Key>(copy_padded(start, key), value);
    } else {
      const Key decoded = key_decoder_.key<Key>(key);
      char* const start = bytes_.room(printed_bound(decoded) + printed_bound(value) + marks_size_);
      end_line<Key>(print(start, decoded), value);
    }
  }

  template <class Key, class Value>
  [[gnu::always_inline]] void end_line(char* out, const Value& value) {
    constexpr bool has_key = !std::same_as<Key, None>;
    constexpr bool has_value = !std::same_as<Value, None>;
    if (has_key && has_value) out = separator_.copy_to(out);
    out = print(out, value);
    if (has_key || has_value) out = line_end_.copy_to(out);
    bytes_.set_end(out);
    end_record();
  }

  void end_record() {
    ++records_;
    if (bytes_.size() >= drain_at_) [[unlikely]] {
      drain();
    }
  }

  bool as_text_;
  Mark separator_;
  Mark line_end_;
  std::size_t marks_size_ = 0;
  std::uint64_t records_ = 0;
  Decoder key_decoder_;
  Decoder decoder_;
  ByteBuffer encoded_;
};

}  // namespace mrlocal::detail
