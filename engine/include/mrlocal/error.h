// How mrlocal fails.
//
//   try {
//     mrlocal::run(job, "books", "counts");
//   } catch (const mrlocal::Error& error) {
//     if (error.kind() != mrlocal::Error::Kind::output_exists) throw;
//   }

#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace mrlocal {

// A failure of mrlocal's own. The message says what failed, on which file, and what to do next.
// Exceptions from a job's code are not wrapped in this: they reach the caller as they were thrown.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    usage,          // An option or argument makes no sense.
    input,          // An input is missing, unreadable or damaged, or changed while being read.
    output,         // The output or a temporary file cannot be written.
    output_exists,  // The output's path is taken.
    output_closed,  // The reader of an output stream has gone away.
    limit,          // Memory ran out, or a stated limit was passed.
    job,            // The job's code gave up, or broke its contract.
    cancelled,
  };

  Error(Kind kind, const std::string& message, std::string path = {})
      : std::runtime_error(message), kind_(kind), path_(std::move(path)) {}

  Kind kind() const noexcept { return kind_; }
  // The file concerned; empty if there is none.
  const std::string& path() const noexcept { return path_; }

 private:
  Kind kind_;
  std::string path_;
};

}  // namespace mrlocal
