#include "input/listing.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "mrlocal/text.h"
#include "runtime/job_files.h"

namespace mrlocal {
namespace detail {
namespace {

constexpr Error::Kind input_error = Error::Kind::input;

std::string_view name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }

class Lister {
 public:
  explicit Lister(const Options& options) : options_(options) {
    struct stat status{};
    if (::fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode))
      standard_output_.emplace(status);
  }

  Listing list(const Input& input) {
    for (const Input::Source& source : input.sources()) {
      add_source(source);
      ++source_;
    }
    warn_of_repeats();
    return std::move(listing_);
  }

 private:
  void add_source(const Input::Source& source) {
    switch (source.kind) {
      case Input::Source::Kind::path:
        return add_named(source.name);
      case Input::Source::Kind::glob:
        return add_glob(source.name);
      case Input::Source::Kind::standard_input:
        return add_standard_input(source.name);
      case Input::Source::Kind::text:
        return listing_.files.push_back({.name = source.name,
                                         .kind = InputFile::Kind::text,
                                         .source = source_,
                                         .size = source.text.size(),
                                         .id = {},
                                         .text = source.text});
    }
  }

  void add_glob(const std::string& pattern) {
    bool matched = false;
    const std::uint64_t hidden_before = listing_.hidden;
    for (const std::string& path : expand_glob(pattern)) {
      if (skips_name(name_in(path))) continue;
      matched = true;
      if (const auto status = examine_found(path)) add(path, *status);
    }
    if (matched) return;
    const bool only_hidden = listing_.hidden > hidden_before;
    throw Error(input_error,
                "no input matches " + quote(pattern) +
                    (only_hidden ? ", but for names that start with _ or .; pass --hidden" : ""),
                pattern);
  }

  void add_named(const std::string& path) {
    struct stat status{};
    if (sys::call("stat", [&] { return ::stat(path.c_str(), &status); }) == -1) {
      sys::fail(input_error, "read input", path);
    }
    add(path, status);
  }

  void add_standard_input(const std::string& name) {
    add_file(name, sys::File::duplicate(STDIN_FILENO, name, input_error).status());
    InputFile& file = listing_.files.back();
    file.is_standard_input = true;
    const bool read_before = ::lseek(STDIN_FILENO, 0, SEEK_CUR) != 0;
    if (read_before) file.kind = InputFile::Kind::stream;
  }

  void add(const std::string& path, const struct stat& status) {
    if (S_ISDIR(status.st_mode)) return add_directory(path, sys::FileId(status));
    add_file(path, status);
  }

  void add_file(const std::string& path, const struct stat& status) {
    constexpr off_t page = 4096;  // What files under /sys claim to hold; those under /proc claim 0.
    const bool has_size =
        S_ISREG(status.st_mode) && status.st_size > (status.st_blocks > 0 ? 0 : page);
    listing_.files.push_back({.name = path,
                              .kind = has_size ? InputFile::Kind::regular : InputFile::Kind::stream,
                              .is_on_disk = S_ISREG(status.st_mode),
                              .source = source_,
                              .size = static_cast<std::uint64_t>(status.st_size),
                              .id = sys::FileId(status),
                              .text = {}});
  }

  void add_directory(const std::string& path, sys::FileId id) {
    if (std::ranges::count(ancestors_, id) > 0)
      return skip(path, "it links to a directory above it");
    ancestors_.push_back(id);
    for (const std::string& name : sys::list_directory(path, input_error)) {
      if (skips_name(name)) continue;
      const std::string child = to_text(path, path.ends_with('/') ? "" : "/", name);
      const auto status = examine_found(child);
      if (status && (!S_ISDIR(status->st_mode) || descends_into(child))) add(child, *status);
    }
    ancestors_.pop_back();
  }

  bool descends_into(const std::string& path) {
    if (options_.subdirectories == Subdirectories::skip) return false;
    if (options_.subdirectories == Subdirectories::refuse) {
      throw Error(input_error,
                  quote(path) + " is a subdirectory, and the configuration says not to read those",
                  path);
    }
    if (!has_job_marker(path)) return true;
    skip(path, "it is a job's output; name it to read it");
    return false;
  }

  bool skips_name(std::string_view name) {
    if (!name.starts_with('_') && !name.starts_with('.')) return false;
    if (is_marker_name(name) || is_staging_name(name)) return true;
    listing_.hidden += !options_.hidden;
    return !options_.hidden;
  }

  // Returns nothing, with a warning, for what the user cannot have meant by a directory or a glob.
  std::optional<struct stat> examine_found(const std::string& path) {
    struct stat status{};
    if (sys::call("stat", [&] { return ::stat(path.c_str(), &status); }) == -1) {
      if (errno != ENOENT && errno != ELOOP) sys::fail(input_error, "read input", path);
      skip(path, "it is a link that leads nowhere");
    } else if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
      skip(path, "it is not a file; name it to read it");
    } else if (sys::FileId(status) == standard_output_) {
      skip(path, "standard output goes there");
    } else {
      return status;
    }
    return std::nullopt;
  }

  void skip(const std::string& path, std::string_view reason) {
    listing_.warnings.push_back(to_text("skipped ", quote(path), ": ", reason));
  }

  void warn_of_repeats() {
    std::vector<std::pair<sys::FileId, const InputFile*>> files;
    for (const InputFile& file : listing_.files) {
      if (file.kind == InputFile::Kind::regular) files.emplace_back(file.id, &file);
    }
    std::ranges::sort(files);
    const auto same = [](const auto& a, const auto& b) { return a.first == b.first; };
    const auto first = std::ranges::adjacent_find(files, same);
    if (first == files.end()) return;
    std::string warning = to_text(quote(first[1].second->name), " is the same file as ",
                                  quote(first[0].second->name), ", and is read twice");
    const std::size_t repeats = std::ranges::unique(files, same).size();
    if (repeats > 1) warning += to_text("; so are ", repeats - 1, " more");
    listing_.warnings.push_back(warning);
  }

  const Options& options_;
  std::optional<sys::FileId> standard_output_;
  std::size_t source_ = 0;
  std::vector<sys::FileId> ancestors_;
  Listing listing_;
};

}  // namespace

Listing list_input(const Input& input, const Options& options) {
  return Lister(options).list(input);
}

void fail_truncated(const std::string& name) {
  throw Error(input_error,
              quote(name) + " was truncated, or became unreadable, while the job ran; run it again",
              name);
}

sys::File InputFile::open(struct stat& status) const {
  // Without O_NONBLOCK, opening a pipe waits for its writer, and cannot be cancelled.
  sys::File file = is_standard_input ? sys::File::duplicate(STDIN_FILENO, name, input_error)
                                     : sys::File::open(name, O_RDONLY | O_NONBLOCK, input_error);
  status = file.status();
  if (kind == Kind::regular && sys::FileId(status) != id) {
    throw Error(input_error, quote(name) + " was replaced while the job ran; run it again", name);
  }
  return file;
}

}  // namespace detail

Input& Input::add_argument(std::string argument) {
  if (argument == "-") return add_standard_input();
  struct stat status{};
  const bool is_glob = argument.find_first_of("*?[{\\") != std::string::npos &&
                       ::lstat(argument.c_str(), &status) != 0;
  return is_glob ? add_glob(std::move(argument)) : add_path(std::move(argument));
}

}  // namespace mrlocal
