// Hadoop's KeyFieldBasedComparator and KeyFieldBasedPartitioner, with options like sort's -k2,2nr.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mrlocal::streaming {

class KeyFields {
 public:
  // Throws a usage Error if the options are malformed.
  KeyFields(std::string_view options, std::string separator);

  // Appends bytes that sort as the comparator would sort `key`.
  void append_sort_key(std::string_view key, std::string& out) const;
  std::uint32_t hash(std::string_view key) const;
  // The highest field that a range starts in.
  std::size_t last_field() const;

 private:
  // Fields and bytes count from 1. An end of 0 is the end of the field, or of the key.
  struct Position {
    std::size_t field = 0;
    std::size_t byte = 0;
  };
  struct Flags {
    bool numeric = false;
    bool reverse = false;
  };
  struct Range {
    Position first{1, 1};
    Position last;
    Flags flags;
  };

  std::size_t start_of_field(std::string_view key, std::size_t field) const;
  // Nothing if the range starts past the key's end.
  std::optional<std::string_view> slice(std::string_view key, const Range& range) const;

  std::string separator_;
  std::vector<Range> ranges_;
  bool has_options_ = false;
};

}  // namespace mrlocal::streaming
