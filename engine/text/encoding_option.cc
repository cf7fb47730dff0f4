#include "text/encoding_option.h"

#include <simdjson.h>

#include "mrlocal/text.h"

namespace mrlocal::detail {

std::string encoding_option(const std::string& file, std::string_view encoding) {
  const std::string path = file == "standard input" ? "-" : file;
  // With no slash, the glob would match that name in every directory.
  std::string glob = path == "-" || path.find('/') != std::string::npos ? "" : "./";
  const bool is_utf8 = simdjson::validate_utf8(path);
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte == 0x7F || (byte >= 0x80 && !is_utf8)) {
      glob += '?';
    } else if (c == '\'') {
      glob += R"('\'')";
    } else {
      if (std::string_view(R"(*?[{\)").find(c) != std::string_view::npos) glob += '\\';
      glob += c;
    }
  }
  return to_text("--encoding '", glob, "=", encoding, "'");
}

}  // namespace mrlocal::detail
