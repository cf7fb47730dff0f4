// Which encoding the options name for a file.

#include <algorithm>
#include <filesystem>
#include <vector>

#include "input/glob.h"
#include "mrlocal/error.h"
#include "mrlocal/options.h"
#include "mrlocal/text.h"

namespace mrlocal {
namespace {

// The path need not exist.
bool applies_to(const FileEncoding& rule, const std::string& path) {
  namespace fs = std::filesystem;
  if (rule.glob.find('/') == std::string::npos)
    return detail::glob_covers(rule.glob, fs::path(path).filename());

  std::string glob = fs::path(rule.glob).lexically_normal();
  if (glob.ends_with('/')) glob += '*';
  const fs::path given = fs::path(path).lexically_normal();
  if (given.is_absolute() == glob.starts_with('/')) return detail::glob_covers(glob, given);
  const fs::path here = fs::current_path();
  return detail::glob_covers(glob, given.is_absolute() ? given.lexically_relative(here)
                                                       : (here / given).lexically_normal());
}

}  // namespace

std::string encoding_of(const std::string& path, const Options& options) {
  std::vector<const FileEncoding*> rules;
  for (const FileEncoding& rule : options.file_encodings) {
    if (applies_to(rule, path)) rules.push_back(&rule);
  }
  if (rules.empty()) return options.encoding;

  for (const FileEncoding* const rule : rules) {
    const auto gives_way = [&](const FileEncoding* other) {
      return other->encoding == rule->encoding ||
             (applies_to(*other, rule->glob) && !applies_to(*rule, other->glob));
    };
    if (std::ranges::all_of(rules, gives_way)) return rule->encoding;
  }
  std::string claims;
  for (const FileEncoding* const rule : rules)
    claims += to_text(quote(to_text(rule->glob, "=", rule->encoding)), ", ");
  throw Error(Error::Kind::usage,
              to_text(quote(path), " is given more than one encoding: ", claims,
                      "and no glob is the narrowest; name the file by its path too"),
              path);
}

}  // namespace mrlocal
