// Scratch space for a job's own files.
//
//   const mrlocal::TemporaryDirectory scratch;
//   mrlocal::run(job, "books", scratch.path() + "/counts");

#pragma once

#include <string>

namespace mrlocal {

// A private directory under $TMPDIR or /tmp, removed with all that is in it. Link with
// mrlocal::cli.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace mrlocal
