// Finds a Java regex in each line of a text, as Hadoop's RegexMapper does.
//
// PCRE2 decides what matches. Vectorscan, which is far faster at passing over text, first says
// which lines are worth asking it about.

#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace mrlocal::jobs {

// Thread-safe; copies share the compiled pattern.
class LineMatcher {
 public:
  using Found = std::function<void(std::string_view)>;

  // Thrown while searching.
  struct Failure {
    std::string_view line;
    std::string problem;
  };

  // Throws a usage Error if the pattern is malformed or has no such group.
  LineMatcher(std::string_view pattern, std::size_t group);

  // Calls `found` with the group of every match in these lines.
  void find(std::string_view lines, const Found& found) const;
  // The same in one record, to which line ends are ordinary characters.
  void find_in_record(std::string_view record, const Found& found) const;

 private:
  class Compiled;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace mrlocal::jobs
