// Texts that are read again and again, and may be too many for memory. For one thread.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>

#include "mrlocal/emitter.h"

namespace mrlocal::tables {

// Appends `text` and `more` as one, so that `take_packed` can find their end.
inline void append_packed(std::string& packed, std::string_view text, std::string_view more = {}) {
  const auto size = static_cast<std::uint32_t>(text.size() + more.size());
  packed.append(reinterpret_cast<const char*>(&size), sizeof size).append(text).append(more);
}

inline std::string_view take_packed(std::string_view& packed) {
  std::uint32_t size = 0;
  std::memcpy(&size, packed.data(), sizeof size);
  const std::string_view text = packed.substr(sizeof size, size);
  packed.remove_prefix(sizeof size + size);
  return text;
}

class RowList {
 public:
  void clear() {
    held_.clear();
    if (std::exchange(blocks_, 0) > 0) file_.close();
  }
  // Past a small part of the worker's memory, it writes to a nameless file in `directory`; if that
  // is empty, in $TMPDIR or /tmp.
  void add(std::string_view text, const Context& out, const std::string& directory) {
    append_packed(held_, text);
    if (held_.size() > out.memory_share() / 32) spill(directory);
  }
  bool empty() const { return held_.empty() && blocks_ == 0; }
  // Calls `visit(text)` on each, in order.
  void for_each(auto visit) {
    for (std::size_t block = 0; block <= blocks_; ++block) {
      std::string_view packed = block < blocks_ ? read(block) : held_;
      while (!packed.empty()) visit(take_packed(packed));
    }
  }

 private:
  void spill(const std::string& directory);
  // REQUIRES: the blocks are read in order, from the first.
  std::string_view read(std::size_t block);
  void check() const;

  std::string held_;
  std::fstream file_;
  std::size_t blocks_ = 0;  // In the file.
  std::string block_;
};

}  // namespace mrlocal::tables
