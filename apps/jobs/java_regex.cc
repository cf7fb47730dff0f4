#include "jobs/java_regex.h"

#include <algorithm>
#include <utility>

#include "mrlocal/error.h"
#include "mrlocal/text.h"

namespace mrlocal::jobs {
namespace {

constexpr std::pair<std::string_view, std::string_view> posix_classes[] = {
    {"ASCII", "ascii"},  {"Alnum", "alnum"}, {"Alpha", "alpha"}, {"Blank", "blank"},
    {"Cntrl", "cntrl"},  {"Digit", "digit"}, {"Graph", "graph"}, {"Lower", "lower"},
    {"Print", "print"},  {"Punct", "punct"}, {"Space", "space"}, {"Upper", "upper"},
    {"XDigit", "xdigit"}};

// \p{NAME}, or negated.
std::string property(std::string_view name, bool negated, bool in_class) {
  for (const auto& [java, posix] : posix_classes) {
    if (name != java) continue;
    const std::string member = to_text("[:", negated ? "^" : "", posix, ":]");
    return in_class ? member : "[" + member + "]";
  }
  if (name.starts_with("Is")) name.remove_prefix(2);
  // For a bare script name, PCRE2 also matches the punctuation that is used with the script.
  const bool is_script = name.size() > 2 && name != "Alphabetic" && name.find('=') == name.npos;
  return to_text(negated ? "\\P{" : "\\p{", is_script ? "sc=" : "", name, "}");
}

std::string boundary(bool is_one) {
  constexpr std::string_view word = R"([\p{L}\p{Nd}\p{Mn}_])";
  return to_text("(?:(?<=", word, ")(?", is_one ? "!" : "=", word, ")|(?<!", word, ")(?",
                 is_one ? "=" : "!", word, "))");
}

}  // namespace

std::string to_pcre(std::string_view java, bool for_ascii) {
  std::string pcre;
  std::size_t class_start = java.npos;  // Where the open character class has its first member.
  for (std::size_t i = 0, length = 1; i < java.size(); i += std::exchange(length, 1)) {
    const std::string_view rest = java.substr(i);
    const bool in_class = class_start != java.npos;
    if (rest.starts_with("\\Q")) {
      length = std::min(rest.find("\\E"), rest.size());
      pcre += rest.substr(0, length);
    } else if (rest.starts_with("\\u") && rest.size() >= 6) {
      length = 6;
      pcre += to_text("\\x{", rest.substr(2, 4), "}");
    } else if (rest.starts_with("\\0") && rest.size() > 2) {
      length = std::min({rest.find_first_not_of("01234567", 2), rest.size(),
                         std::size_t{rest[2] <= '3' ? 5U : 4U}});
      pcre += to_text("\\o{", rest.substr(2, length - 2), "}");
    } else if (!in_class && rest.starts_with("(?") &&
               rest.find('U') < rest.find_first_not_of("imsxduU-", 2)) {
      throw Error(Error::Kind::usage,
                  to_text("regex ", quote(java), ", offset ", i,
                          R"(: (?U) is not supported; write \p{L} for any letter)"));
    } else if ((rest.starts_with("\\p{") || rest.starts_with("\\P{")) &&
               rest.find('}') != rest.npos) {
      length = rest.find('}') + 1;
      pcre += property(rest.substr(3, length - 4), rest[1] == 'P', in_class);
    } else if (rest.starts_with('\\')) {
      length = 2;
      const bool is_boundary = !in_class && (rest.starts_with("\\b") || rest.starts_with("\\B"));
      pcre += is_boundary && !for_ascii ? boundary(rest[1] == 'b')
                                        : std::string(rest.substr(0, length));
    } else if (in_class && (rest.starts_with('[') || rest.starts_with("&&"))) {
      throw Error(
          Error::Kind::usage,
          to_text(
              "regex ", quote(java), ", offset ", i,
              R"(: nested classes and && are not supported; write \[ for a bracket, or \p{Alpha} for [:alpha:])"));
    } else {
      if (rest[0] == '[') class_start = i + (rest.starts_with("[^") ? 2 : 1);
      if (rest[0] == ']' && i != class_start) class_start = java.npos;
      pcre += rest[0];
    }
  }
  return pcre;
}

}  // namespace mrlocal::jobs
