#include <simdjson.h>

#include "jobs/fields.h"

namespace mrlocal::jobs {

std::optional<std::string_view> JsonField::pick(std::string_view line, const Context& out) const {
  namespace json = simdjson::ondemand;
  static thread_local json::parser parser;
  static thread_local std::string padded;
  padded.reserve(line.size() + simdjson::SIMDJSON_PADDING);
  padded = line;
  try {
    json::document document = parser.iterate(padded);
    std::optional<std::string_view> picked;
    for (json::field field : document.get_object()) {
      if (std::string_view(field.unescaped_key()) != name_) continue;
      const json::json_type type = field.value().type();
      if (type == json::json_type::string) {
        picked = field.value().get_string();
      } else if (type != json::json_type::null) {
        picked = trim(simdjson::to_json_string(field.value()).value());
      }
    }
    if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
      throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }
    return picked;
  } catch (const simdjson::simdjson_error& error) {
    out.fail(error.error() == simdjson::UTF8_ERROR
                 ? "this is not UTF-8; name the file's encoding, such as --encoding gbk"
                 : "this is not one JSON object on one line: " + quote(line, 60));
  }
}

}  // namespace mrlocal::jobs
