// The start of a SequenceFile of version 6. See also docs/sequence-files.md.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrlocal/detail/writable.h"
#include "mrlocal/options.h"

namespace mrlocal::detail {

inline constexpr std::string_view sequence_magic = "SEQ\x06";
// Where a record's length would be, this says that the file's 16 bytes of sync follow.
inline constexpr std::string_view sync_escape = "\xFF\xFF\xFF\xFF";

struct SequenceHeader {
  static constexpr std::size_t most_size = 64 << 10;

  // Throws if it is damaged, or names a class that we do not have.
  static SequenceHeader parse(std::string_view start, const std::string& file);
  std::string bytes() const;

  // The first place after `from` at which a sync mark starts, or the size of `bytes`.
  std::size_t next_cut(std::string_view bytes, std::size_t from) const;

  SequenceSchema schema = {};
  Compression compression = Compression::none;
  bool by_block = false;       // If it is compressed and this is false, each value is by itself.
  std::string sync_mark = {};  // With its escape.
  std::size_t size = 0;
};

// For a message: "Text", or for one of our own types "tuple<text,int32>".
std::string name_of(const WritableType& type);

}  // namespace mrlocal::detail
