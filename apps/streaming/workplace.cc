#include "streaming/workplace.h"

#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "mrlocal/hadoop.h"
#include "mrlocal/process.h"

namespace mrlocal::streaming {

namespace fs = std::filesystem;

namespace {

void copy_tree(const fs::path& from, const fs::path& to, const Driver& driver) {
  driver.check_signals();
  if (!fs::is_directory(from)) return fs::copy(from, to);
  fs::create_directory(to, from);
  for (const fs::path& entry : fs::directory_iterator(from))
    copy_tree(entry, to / entry.filename(), driver);
}

void unpack(const fs::path& archive, const fs::path& directory, const Driver& driver) {
  fs::create_directory(directory);
  using Words = std::vector<std::string>;
  const bool is_zip = archive.extension() == ".zip" || archive.extension() == ".jar";
  Process unpacker({.arguments = is_zip ? Words{"unzip", "-qo", archive}
                                        : Words{"tar", "--no-same-owner", "-xf", archive},
                    .directory = directory,
                    .check = [&] { driver.check_signals(); }});
  if (!unpacker.finish().empty()) {
    throw Error(
        Error::Kind::input,
        to_text("cannot unpack ", quote(archive.native()), ":\n", trim(unpacker.error_tail())),
        archive);
  }
}

}  // namespace

fs::path Workplace::scratch() const { return (scratch_ ? *scratch_ : scratch_.emplace()).path(); }

Workplace::Workplace(const std::vector<std::string>& files,
                     const std::vector<std::string>& archives, const Driver& driver) {
  for (const auto* const lists : {&files, &archives}) {
    for (const std::string& list : *lists) {
      for (const std::string& item : split_path_list(list)) {
        if (!item.empty()) ship(item, lists == &archives, driver);
      }
    }
  }
  is_private_ = driver.is_cluster_task() && !links_.empty();  // Other tasks share the directory.
}

Workplace::~Workplace() {
  std::error_code ignored;
  for (const std::string& name : linked_here_) {
    if (fs::read_symlink(name, ignored) == copy_of(name)) fs::remove(name, ignored);
  }
  if (!is_private_ || !entered_) return;
  // What the scripts created was meant for the launch directory.
  for (fs::directory_iterator entry(scratch() / "work", ignored), end; entry != end;
       entry.increment(ignored)) {
    if (entry->is_symlink(ignored)) continue;
    fs::copy(*entry, entry->path().filename(),
             fs::copy_options::recursive | fs::copy_options::skip_existing, ignored);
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
  driver.defer_signals();
  driver.check_signals();
  fs::create_directories(copy_of(""));
  if (fs::exists(copy_of(name))) {
    if (names_[fs::path(given).lexically_normal()] == name) return;
    throw Error(Error::Kind::usage, "two shipped files are named " + quote(name));
  }
  names_[fs::path(given).lexically_normal()] = name;

  std::error_code absent;
  // It needs no copy, but a copied script may look for it beside itself.
  if (!is_archive && fs::equivalent(name, path, absent))
    return fs::create_symlink(path, copy_of(name));
  if (fs::exists(name, absent) && !fs::is_symlink(name) && !driver.is_cluster_task()) {
    driver.warn(quote(name) +
                " is taken here, so scripts run in a private directory that has the shipped one");
  }
  links_.insert(name);
  if (is_archive) return unpack(path, copy_of(name), driver);
  copy_tree(path, copy_of(name), driver);
  fs::permissions(copy_of(name), fs::perms::owner_all, fs::perm_options::add);
}

fs::path Workplace::find(const std::string& path) const {
  const fs::path normal = fs::path(path).lexically_normal();
  const std::string first = normal.empty() ? "" : normal.begin()->native();
  if (links_.contains(first)) return copy_of(normal);
  const auto shipped = names_.find(normal);
  return shipped != names_.end() && links_.contains(shipped->second) ? copy_of(shipped->second)
                                                                     : fs::path(path);
}

bool Workplace::link_here() const {
  std::error_code taken;
  if (std::ranges::any_of(links_,
                          [&](auto& name) { return fs::exists(fs::symlink_status(name, taken)); }))
    return false;
  for (const std::string& name : links_) {
    fs::create_symlink(copy_of(name), name, taken);
    if (taken) return false;
    linked_here_.push_back(name);
  }
  return true;
}

void Workplace::link_privately() const {
  const fs::path directory = scratch() / "work";
  fs::create_directory(directory);
  for (const std::string& name : links_) fs::create_symlink(copy_of(name), directory / name);
  for (const fs::path& entry : fs::directory_iterator(fs::current_path())) {
    if (!links_.contains(entry.filename())) fs::create_symlink(entry, directory / entry.filename());
  }
}

std::string Workplace::enter() const {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(entered_, true)) {
    is_private_ = is_private_ || !link_here();
    if (is_private_) link_privately();
  }
  return is_private_ ? scratch() / "work" : "";
}

}  // namespace mrlocal::streaming
