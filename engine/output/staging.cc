#include "output/staging.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <random>
#include <ranges>
#include <utility>

#include "mrlocal/text.h"

namespace mrlocal::detail {
namespace {

namespace fs = std::filesystem;
constexpr Error::Kind output_error = Error::Kind::output;

bool rename(const std::string& from, const std::string& to, unsigned flags = 0) {
  return sys::call(flags == 0 ? "rename" : "renameat2", [&] {
           return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags);
         }) == 0;
}

// NFS and some container file systems know no flags.
bool flags_were_refused() { return errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP; }

bool make_directory(const std::string& path) {
  return sys::call("mkdir", [&] { return ::mkdir(path.c_str(), 0777); }) == 0;
}

}  // namespace

Staging::Staging(OutputPath output) : output_(std::move(output)) {
  try {
    create_parents();
    create_directory();
  } catch (...) {
    clean_up();
    throw;
  }
}

Staging::~Staging() { clean_up(); }

void Staging::clean_up() {
  directory_ = sys::File();  // Removing needs descriptors, which may be scarce.
  old_directory_ = sys::File();
  std::error_code ignored;
  if (!path_.empty() && ::rmdir(path_.c_str()) != 0) fs::remove_all(path_, ignored);
  for (const std::string& parent : std::views::reverse(created_parents_)) ::rmdir(parent.c_str());
}

void Staging::create_parents() {
  if (::access(output_.parent().c_str(), F_OK) == 0) return;
  fs::path path;
  for (const fs::path& name : fs::path(output_.parent())) {
    path /= name;
    if (::access(path.c_str(), F_OK) == 0) continue;
    if (make_directory(path)) {
      created_parents_.push_back(path);
    } else if (errno != EEXIST) {
      sys::fail(output_error, "create", path);
    }
  }
}

void Staging::create_directory() {
  std::mt19937_64 random(std::random_device{}());
  // Until the directory is locked, another job may take it for dead and remove it.
  for (;;) {
    const std::string path = output_.staging_path(random() | 1);
    if (!make_directory(path)) sys::fail(output_error, "create output", output_.given());
    path_ = path;
    const int opened =
        sys::call("open", [&] { return ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); });
    if (opened == -1 && errno == ENOENT) continue;
    if (opened == -1) sys::fail(output_error, "create output", output_.given());
    directory_ = {opened, output_.given(), output_error};
    const bool is_ours = try_lock(directory_) || errno != EWOULDBLOCK;  // Some cannot lock at all.
    if (is_ours && ::access(path.c_str(), F_OK) == 0) break;
  }
  // What replaces a private directory is private too.
  struct stat old{};
  if (::stat(output_.path().c_str(), &old) == 0) {
    ::fchmod(directory_.descriptor(), (old.st_mode & 07777) | S_IRWXU);
  }
}

sys::File Staging::create(const std::string& name) const {
  const std::string shown = (fs::path(output_.given()) / name).native();
  const int created = sys::call("open", [&] {
    return ::openat(directory_.descriptor(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                    0666);
  });
  if (created == -1) sys::fail(output_error, "create", shown);
  return {created, shown, output_error};
}

void Staging::publish(bool sync) {
  if (sync) directory_.sync();
  // Checked again, since the job may have run for long.
  output_.check_free() ? replace_old_output() : move_into_place();
  try {
    if (sync) {
      sys::File::open(output_.parent(), O_RDONLY | O_DIRECTORY, output_error).sync();
      for (const std::string& parent : created_parents_) {
        sys::File::open(parent + "/..", O_RDONLY | O_DIRECTORY, output_error).sync();
      }
    }
  } catch (...) {
    undo_publishing();
    throw;
  }
  path_ = old_output_;
  created_parents_.clear();
}

void Staging::move_into_place() {
  if (rename(path_, output_.path(), RENAME_NOREPLACE)) return;
  // A plain rename also fails on another job's output, which is never empty.
  if (flags_were_refused() && rename(path_, output_.path())) return;
  if (errno == EEXIST || errno == ENOTEMPTY) output_.fail_exists();
  sys::fail(output_error, "create output", output_.given());
}

void Staging::replace_old_output() {
  old_directory_ = sys::File::open(output_.path(), O_RDONLY | O_DIRECTORY, output_error);
  try_lock(old_directory_);  // It is about to get a staging directory's name.
  if (rename(path_, output_.path(), RENAME_EXCHANGE)) {
    old_output_ = path_;
    return;
  }
  const std::string aside = output_.staging_path(0);
  if (!flags_were_refused() || !rename(output_.path(), aside)) {
    sys::fail(output_error, "replace", output_.given());
  }
  if (!rename(path_, output_.path())) {
    const int cause = errno;
    std::rename(aside.c_str(), output_.path().c_str());
    errno = cause;
    sys::fail(output_error, "replace", output_.given());
  }
  old_output_ = aside;
}

void Staging::undo_publishing() const {
  const char* const output = output_.path().c_str();
  if (old_output_ == path_) {
    ::renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, output, RENAME_EXCHANGE);
    return;
  }
  std::rename(output, path_.c_str());
  if (!old_output_.empty()) std::rename(old_output_.c_str(), output);
}

}  // namespace mrlocal::detail
