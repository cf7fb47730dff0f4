#include "streaming/workplace.h"

#include <unistd.h>

#include <system_error>
#include <utility>

#include "mrlocal/hadoop.h"
#include "mrlocal/process.h"

namespace mrlocal::streaming {

namespace fs = std::filesystem;

fs::path Workplace::scratch() const { return (scratch_ ? *scratch_ : scratch_.emplace()).path(); }

Workplace::Workplace(const std::vector<std::string>& files,
                     const std::vector<std::string>& archives, const Driver& driver) {
  for (const auto* const lists : {&files, &archives}) {
    for (const std::string& list : *lists) {
      for (const std::string& item : split_path_list(list)) ship(item, lists == &archives, driver);
    }
  }
  if (!links_.empty() && (driver.is_cluster_task() || ::access(".", W_OK) != 0)) is_private_ = true;
}

Workplace::~Workplace() {
  std::error_code ignored;
  for (const std::string& name : linked_here_) {
    if (fs::read_symlink(name, ignored) == links_.at(name)) fs::remove(name, ignored);
  }
}

void Workplace::ship(const std::string& item, bool is_archive, const Driver& driver) {
  const std::size_t hash = item.rfind('#');
  std::string given = item.substr(0, hash);
  // Unlike an input, a path with no scheme is always local.
  if (given.find(":/") != given.npos) given = HadoopPaths().readable(given);
  while (given.size() > 1 && given.ends_with('/')) given.pop_back();
  const std::string name =
      hash == item.npos ? fs::path(given).filename().native() : item.substr(hash + 1);
  if (name.empty() || name == "." || name == ".." || name.find('/') != name.npos) {
    throw Error(Error::Kind::usage,
                "cannot ship " + quote(item) + ": its name must be that of a file");
  }
  const fs::path path = fs::absolute(driver.job_file(given));
  if (::access(path.c_str(), R_OK) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot ship " + quote(given));

  std::error_code absent;
  const bool is_same = !is_archive && fs::equivalent(name, path, absent);
  const bool is_link = fs::is_symlink(name, absent);  // Maybe another job's, which will remove it.
  if (is_same && !is_link) return;
  if (is_link || fs::exists(name, absent)) {
    is_private_ = true;
    if (!is_same && !driver.is_cluster_task()) {
      driver.warn(quote(name) +
                  " is taken here, so scripts run in a private directory that has the shipped one");
    }
  }
  const auto [link, is_new] = links_.emplace(name, is_archive ? unpack(path) : path);
  if (!is_new && !fs::equivalent(link->second, path))
    throw Error(Error::Kind::usage, "two shipped files are named " + quote(name));
}

fs::path Workplace::unpack(const fs::path& archive) const {
  fs::path directory = scratch() / to_text("archive-", links_.size());
  fs::create_directory(directory);
  using Words = std::vector<std::string>;
  const bool is_zip = archive.extension() == ".zip" || archive.extension() == ".jar";
  Process unpacker({.arguments = is_zip ? Words{"unzip", "-qo", archive}
                                        : Words{"tar", "--no-same-owner", "-xf", archive},
                    .directory = directory});
  if (!unpacker.finish().empty()) {
    throw Error(
        Error::Kind::input,
        to_text("cannot unpack ", quote(archive.native()), ":\n", trim(unpacker.error_tail())),
        archive);
  }
  return directory;
}

fs::path Workplace::find(const std::string& path) const {
  const fs::path normal = fs::path(path).lexically_normal();
  const auto link = normal.empty() ? links_.end() : links_.find(*normal.begin());
  if (link == links_.end()) return path;
  return link->second.native() + normal.native().substr(link->first.size());
}

void Workplace::make_links() const {
  if (!is_private_) {
    for (const auto& [name, target] : links_) {
      fs::create_symlink(target, name);
      linked_here_.push_back(name);
    }
    return;
  }
  const fs::path directory = scratch() / "work";
  fs::create_directory(directory);
  for (const auto& [name, target] : links_) fs::create_symlink(target, directory / name);
  for (const fs::path& entry : fs::directory_iterator(fs::current_path())) {
    if (!links_.contains(entry.filename())) fs::create_symlink(entry, directory / entry.filename());
  }
}

std::string Workplace::enter() const {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(entered_, true)) make_links();
  return is_private_ ? scratch() / "work" : "";
}

}  // namespace mrlocal::streaming
