// Finds the files that an Input names.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrlocal/io.h"
#include "mrlocal/options.h"
#include "runtime/system.h"

namespace mrlocal::detail {

struct InputFile {
  enum class Kind {
    regular,
    stream,  // Its size is unknown: a pipe, a device, or a file that the kernel makes up.
    text,
  };

  // Throws if the path no longer leads to the file that was listed.
  sys::File open(struct stat& status) const;

  std::string name;
  Kind kind = Kind::regular;
  bool is_standard_input = false;
  bool is_on_disk = true;  // Or in memory: reading it never waits for a writer.
  std::size_t source = 0;
  std::uint64_t size = 0;
  sys::FileId id;
  std::string_view text;
};

[[noreturn]] void fail_truncated(const std::string& name);

struct Listing {
  std::vector<InputFile> files;
  std::uint64_t hidden = 0;
  std::vector<std::string> warnings;
};

// Throws if a source is missing or unreadable.
Listing list_input(const Input& input, const Options& options);

}  // namespace mrlocal::detail
