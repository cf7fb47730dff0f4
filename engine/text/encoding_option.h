// Options::file_encodings, as the user types it. For `encoding_of`, see mrlocal/options.h.

#pragma once

#include <string>
#include <string_view>

namespace mrlocal::detail {

// The option that names the encoding of this file and no other, quoted for a shell.
std::string encoding_option(const std::string& path, std::string_view encoding);

}  // namespace mrlocal::detail
