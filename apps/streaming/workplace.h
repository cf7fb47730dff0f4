// The directory that scripts run in, with the job's shipped files in it.

#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mrlocal/command.h"
#include "mrlocal/temporary_directory.h"

namespace mrlocal::streaming {

// That is the launch directory. A shipped file that is not already there is copied, and the copy
// gets a link there while the job runs. If it cannot, because its name is taken or the directory is
// read-only, scripts run in a private directory of links instead. Nothing of the user's changes.
class Workplace {
 public:
  // Each list has PATH or PATH#NAME, separated by commas. Unpacks the archives.
  Workplace(const std::vector<std::string>& files, const std::vector<std::string>& archives,
            const Driver& driver);
  ~Workplace();

  // What a script would reach by this path.
  std::filesystem::path find(const std::string& path) const;
  // A private directory that goes when the job ends.
  std::filesystem::path scratch() const;

  // Puts the links in place, which is left until now so that they are not listed as input. Returns
  // the directory to run in. Thread-safe.
  std::string enter() const;

 private:
  void ship(const std::string& item, bool is_archive, const Driver& driver);
  std::filesystem::path copy_of(const std::string& name) const {
    return scratch() / "files" / name;
  }
  bool link_here() const;
  void link_privately() const;

  mutable std::optional<TemporaryDirectory> scratch_;
  std::map<std::string, std::string> names_;  // Of each shipped path.
  std::set<std::string> links_;               // The names that need one.
  mutable bool is_private_ = false;
  mutable std::mutex mutex_;
  mutable bool entered_ = false;
  mutable std::vector<std::string> linked_here_;
};

}  // namespace mrlocal::streaming
