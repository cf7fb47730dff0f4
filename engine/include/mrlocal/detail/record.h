// Past the combiner a record is bytes, laid out the same way in memory and on disk:
//
//   key size (1 byte), value size (1 byte), key, value        if both are under 255
//   255, key size (4 bytes), value size (4 bytes), key, value

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "mrlocal/detail/bytes.h"

namespace mrlocal::detail {

struct Record {
  static constexpr std::size_t long_mark = 255;
  static constexpr std::size_t max_header = 9;
  static constexpr std::size_t max_size = std::size_t{1} << 30;

  [[noreturn]] static void refuse(std::size_t size, std::size_t limit, std::string_view file = {});

  static Record at(const char* bytes) {
    std::size_t key_size = static_cast<std::uint8_t>(bytes[0]);
    std::size_t value_size = static_cast<std::uint8_t>(bytes[1]);
    const char* key = bytes + 2;
    if (key_size == long_mark) [[unlikely]] {
      key_size = load<std::uint32_t>(bytes + 1);
      value_size = load<std::uint32_t>(bytes + 5);
      key = bytes + max_header;
    }
    return {{key, key_size}, {key + key_size, value_size}};
  }

  static char* value_at(char* bytes) { return bytes + (at(bytes).value.data() - bytes); }

  // Returns where the key goes.
  static char* write_header(char* out, std::size_t key_size, std::size_t value_size) {
    if (key_size < long_mark && value_size < long_mark) [[likely]] {
      store(out, static_cast<std::uint16_t>(key_size | value_size << 8));
      return out + 2;
    }
    store(out, static_cast<std::uint8_t>(long_mark));
    store(out + 1, static_cast<std::uint32_t>(key_size));
    store(out + 5, static_cast<std::uint32_t>(value_size));
    return out + max_header;
  }

  const char* end() const { return value.data() + value.size(); }

  std::string_view key;
  std::string_view value;
};

// Calls `visit(start, record)` on records that lie end to end.
void for_each_record(std::string_view records, auto visit) {
  for (const char *start = records.data(), *end = start + records.size(); start != end;) {
    const Record record = Record::at(start);
    visit(start, record);
    start = record.end();
  }
}

// Takes up to `most` records off the front of `records`, and calls `visit(record)` on each. Returns
// how many there were.
std::size_t take_records(std::string_view& records, std::size_t most, auto visit) {
  const char* next = records.data();
  const char* const end = next + records.size();
  std::size_t count = 0;
  for (; count != most && next != end; ++count) {
    const Record record = Record::at(next);
    next = record.end();
    visit(record);
  }
  records = {next, end};
  return count;
}

// A flat value of 8 bytes may be stored without its zero high bytes. `bytes` is padded.
inline std::uint64_t load_trimmed(std::string_view bytes) {
  const std::size_t half = 4 * bytes.size();  // Two shifts, since one by 64 is undefined.
  return load<std::uint64_t>(bytes.data()) & ~(~std::uint64_t{0} << half << half);
}

// Appends a record whose key is padded.
inline void append_record(ByteBuffer& records, Record record) {
  const std::size_t size = record.key.size() + record.value.size();
  if (size > Record::max_size) [[unlikely]] {
    Record::refuse(size, Record::max_size);
  }
  char* const key = Record::write_header(records.room(Record::max_header + size), record.key.size(),
                                         record.value.size());
  records.set_end(copy_exact(copy_padded(key, record.key), record.value));
}

}  // namespace mrlocal::detail
