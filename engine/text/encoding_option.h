// For messages about a file that is in another encoding than it was read in.

#pragma once

#include <string>
#include <string_view>

namespace mrlocal::detail {

// The option that names the encoding of this file and no other, quoted for a shell.
std::string encoding_option(const std::string& file, std::string_view encoding);

}  // namespace mrlocal::detail
