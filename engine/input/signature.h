// Tells from an input's first bytes how to turn it into UTF-8 text. Nothing is guessed.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "input/byte_stream.h"
#include "mrlocal/options.h"

namespace mrlocal::detail {

inline constexpr std::size_t signature_size = 512;
inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

// Whether a file that starts with `header` is other than plain text. Both functions throw on a
// format that we know and do not read, and on a name that promises a codec that the bytes lack.
bool needs_decoding(std::string_view header, const std::string& name, const Options& options);

// Wraps the decoders around the stored bytes. A byte-order mark comes through, as `utf8_mark`.
Stream decode(Stream stream, const std::string& name, const Options& options);

}  // namespace mrlocal::detail
