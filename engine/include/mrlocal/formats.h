// Input formats, which turn files into the records that `map` takes.
//
//   struct Brightness {
//     mrlocal::Binary<std::array<std::uint8_t, 3>> input_format{.header = 54};
//     void map(const std::array<std::uint8_t, 3>& pixel, auto& out) const;
//     ...
//
//   mrlocal::run(job, mrlocal::read(mrlocal::Delimited{"\n\n"}, "mail"), "out");
//
// The engine lists, maps, decompresses and decodes the files. A format says where a file may be
// cut, and reads the blocks between cuts. It is a copyable struct, whose members are called from
// many threads at once. Only `read` is required:
//
//   read(block, context, map)     Calls `map(bytes, arguments...)` on each record of `block`, which
//                                 runs from one cut to another. `bytes` is the record in the block,
//                                 and gives its place; the job's `map` gets the arguments.
//   next_cut(text, from, offset)  The first place after `from` at which `text` may be cut, or its
//                                 size. `text` is a stretch of the file, from `offset` on. Without
//                                 this member, a file is one block, even if it is empty.
//   margin()                      How many bytes `next_cut` must see on each side of a cut; or 2.
//   cuts_anywhere                 If false, `next_cut` gets only text that starts at a cut.
//   header_size                   How many bytes come before a file's first record.
//   binary                        If true, files are never transcoded or refused by their first
//                                 bytes, and are decompressed only where name and bytes agree.
//   open(start), sample_size      For a format that depends on the file: `open` sees at least the
//                                 first `sample_size` bytes, and returns an object with all of the
//                                 members above but `binary`. It may be called again for one file.
//
// For CSV, JSON lines and logs, see table.h.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrlocal/emitter.h"
#include "mrlocal/io.h"
#include "mrlocal/text.h"

namespace mrlocal {

// What a format's `open` is shown.
struct FileStart {
  const std::string& name;
  std::string_view text;  // Decoded, and without a byte-order mark.
  std::size_t offset;     // The size of that mark.
  bool is_whole;
};

// Lines, which end at LF, CRLF or CR. A job with no format reads these, unless its Options say
// otherwise.
struct Lines {
  static std::size_t next_cut(std::string_view text, std::size_t from, std::uint64_t offset);
  static void read(std::string_view block, const Context& /*context*/, auto map) {
    for_each_line(block, [&](std::string_view line) { map(line, line); });
  }
};

// Text records that each end at a delimiter, which is left out. The last needs none.
struct Delimited {
  std::string delimiter;  // Not empty.

  std::size_t margin() const { return delimiter.size() + 1; }
  std::size_t next_cut(std::string_view text, std::size_t from, std::uint64_t offset) const;
  void read(std::string_view block, const Context& /*context*/, auto map) const {
    while (!block.empty()) {
      const std::string_view record = block.substr(0, block.find(delimiter));
      map(record, record);
      block.remove_prefix(std::min(record.size() + delimiter.size(), block.size()));
    }
  }
};

// The content of each file as one record, which may take an eighth of the memory budget.
struct WholeFiles {
  static constexpr bool binary = true;
  static void read(std::string_view content, const Context& /*context*/, auto map) {
    map(content, content);
  }
};

namespace detail {

// The bytes of records that all have one length.
struct FixedLength {
  std::size_t length;
  std::size_t header_size = 0;

  std::size_t next_cut(std::string_view text, std::size_t from, std::uint64_t offset) const {
    return std::min(from + length - (offset + from - header_size) % length, text.size());
  }
  // Fails the job if the block ends inside a record.
  void check_whole(std::string_view block, const Context& context) const;
};

}  // namespace detail

// Objects of a trivially copyable type, one after another as they lie in memory, but at any
// alignment. A file that ends inside its header or a record fails the job.
template <class T>
struct Binary {
  static_assert(std::is_trivially_copyable_v<T>, "`Binary` needs a trivially copyable type");
  static constexpr bool binary = true;

  std::size_t header = 0;  // How many bytes to skip at the start of each file.

  struct File : detail::FixedLength {
    void read(std::string_view block, const Context& context, auto map) const {
      if (block.size() % sizeof(T) != 0) check_whole(block, context);
      const char* const end = block.data() + block.size();
#ifndef __clang__  // It would warn of any loop that it cannot unroll.
#pragma GCC unroll 4
#endif
      for (const char* record = block.data(); record != end; record += sizeof(T)) {
        if constexpr (alignof(T) == 1) {
          map({record, sizeof(T)}, *reinterpret_cast<const T*>(record));
        } else {
          map({record, sizeof(T)}, detail::load<T>(record));
        }
      }
    }
  };
  File open(const FileStart& /*start*/) const { return {{sizeof(T), header}}; }
};

// What `read` and `inputs` return.
template <class Format>
struct Formatted {
  Format format;
  Input input;
};
template <class... Parts>
struct Inputs {
  std::tuple<Parts...> parts;
};

// Files in a format of their own, in place of the job's `input_format`.
template <class Format>
Formatted<Format> read(Format format, Input input) {
  return {std::move(format), std::move(input)};
}

// Several inputs for one job: paths, ranges, Results and `read`s. `map` is overloaded for their
// records, `out.source()` is the argument's index, and a key's values keep the arguments' order.
// It refers to arguments that have names, which must outlive the job.
template <class... Parts>
Inputs<Parts...> inputs(Parts&&... parts) {
  return {{std::forward<Parts>(parts)...}};
}

}  // namespace mrlocal
