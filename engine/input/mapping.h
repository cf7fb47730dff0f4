// A file mapped into memory, safe against truncation.
//
// Touching a page past the new end of a truncated file raises SIGBUS. A handler, installed with the
// first mapping, puts zero pages there and notes the damage, so that the job fails with a message.
// It passes every other SIGBUS on to the handler that was there before.

#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "runtime/system.h"

namespace mrlocal::detail {

class Mapping {
 public:
  // Returns null if the file cannot be mapped, and must be read.
  static std::unique_ptr<Mapping> try_map(const sys::File& file, std::size_t size);
  ~Mapping();

  std::string_view text() const { return text_; }
  bool lost_pages() const;

  // Maps a piece's pages in one call and not a fault at a time; and takes them out of the resident
  // set again. Reading them is valid either way.
  static void load(std::string_view piece);
  static void unload(std::string_view piece);

  struct Guard;

 private:
  Mapping(std::string_view text, Guard& guard) : text_(text), guard_(guard) {}

  std::string_view text_;
  Guard& guard_;
};

}  // namespace mrlocal::detail
