#include <pugixml.hpp>

#include "mrlocal/error.h"
#include "mrlocal/hadoop.h"
#include "mrlocal/text.h"

namespace mrlocal {
namespace {

// Hadoop takes <name>x</name> and name="x" alike.
std::string field(pugi::xml_node property, const char* name) {
  const pugi::xml_node child = property.child(name);
  if (!child) return property.attribute(name).value();
  std::string text;
  for (const pugi::xml_node piece : child.children()) text += piece.value();
  return text;
}

}  // namespace

void load_xml(const std::string& path, Options& options) {
  const auto fail = [&](std::string_view problem) {
    throw Error(Error::Kind::input,
                to_text("cannot load configuration ", quote(path), ": ", problem), path);
  };
  pugi::xml_document document;
  // A value may be all blanks: a separator often is.
  const auto parsed = document.load_file(path.c_str(), pugi::parse_default | pugi::parse_ws_pcdata);
  if (!parsed)
    fail(to_text(parsed.description(),
                 parsed.offset > 0 ? to_text(" at offset ", parsed.offset) : ""));
  const pugi::xml_node root = document.child("configuration");
  if (!root) fail("it has no <configuration> element");

  for (const pugi::xml_node property : root.children()) {
    const std::string_view element = property.name();
    if (element.ends_with("include")) fail("XInclude is not supported; pass each file with -conf");
    if (element != "property") continue;
    const std::string key = field(property, "name");
    if (trim(key).empty()) fail("a property has no <name>");
    const bool is_final = trim(field(property, "final")) == "true";
    if (!options.config.set_default(key, field(property, "value"), is_final) &&
        options.on_warning) {
      options.on_warning(to_text(quote(path), " cannot change ", trim(key), ", which is final"));
    }
  }
}

}  // namespace mrlocal
