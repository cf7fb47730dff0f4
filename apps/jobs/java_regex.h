#pragma once

#include <string>
#include <string_view>

namespace mrlocal::jobs {

// Rewrites a java.util.regex pattern for PCRE2, which reads most of them the same. Throws a usage
// Error on what it would silently read differently.
//
// Java's \w is ASCII, but its \b knows all letters. That is slower, and `for_ascii` text does
// without.
std::string to_pcre(std::string_view java, bool for_ascii);

}  // namespace mrlocal::jobs
