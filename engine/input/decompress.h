// Each of these reads all members of its format, and checks their trailers. Damage is an Error that
// gives `name`.

#pragma once

#include <string>

#include "input/byte_stream.h"

namespace mrlocal::detail {

Stream gunzip(Stream compressed, const std::string& name);
Stream inflate_zlib(Stream compressed, const std::string& name);
Stream bunzip2(Stream compressed, const std::string& name);
Stream unxz(Stream compressed, const std::string& name);
Stream unzstd(Stream compressed, const std::string& name);

}  // namespace mrlocal::detail
