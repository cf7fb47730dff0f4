// The directory that scripts run in, with the job's shipped files in it.

#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mrlocal/command.h"
#include "mrlocal/temporary_directory.h"

namespace mrlocal::streaming {

// That is the launch directory, where a shipped file that is not already there gets a link while
// the job runs. If one cannot, because its name is taken or the directory is read-only, scripts run
// in a private directory of links instead. Either way, nothing of the user's changes.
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
  std::filesystem::path unpack(const std::filesystem::path& archive) const;
  void make_links() const;

  mutable std::optional<TemporaryDirectory> scratch_;
  std::map<std::string, std::filesystem::path> links_;
  bool is_private_ = false;
  mutable std::mutex mutex_;
  mutable bool entered_ = false;
  mutable std::vector<std::string> linked_here_;
};

}  // namespace mrlocal::streaming
