#include <simdjson.h>

#include "jobs/fields.h"

namespace mrlocal::jobs {

namespace {

namespace json = simdjson::ondemand;

std::optional<std::string_view> text_of(json::value value) {
  const json::json_type type = value.type();
  if (type == json::json_type::string) return value.get_string().value();
  if (type == json::json_type::array || type == json::json_type::object)
    return trim(simdjson::to_json_string(value).value());
  // The parser checks a scalar only if it is asked to convert it, which would change how it is
  // written.
  const std::string_view token = trim(value.raw_json_token());
  if (token == "null") return std::nullopt;
  if (token == "true" || token == "false" ||
      (type == json::json_type::number && parse_number<double>(token)))
    return token;
  throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
}

}  // namespace

std::optional<std::string_view> JsonField::pick(std::string_view line, const Context& out) const {
  static thread_local json::parser parser;
  static thread_local std::string padded;
  padded.reserve(line.size() + simdjson::SIMDJSON_PADDING);
  padded = line;
  try {
    json::document document = parser.iterate(padded);
    std::optional<std::string_view> picked;
    for (json::field field : document.get_object()) {
      if (std::string_view(field.unescaped_key()) != name_) continue;
      picked = text_of(field.value());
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
