#include "runtime/job_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "mrlocal/io.h"
#include "mrlocal/text.h"
#include "runtime/system.h"

namespace mrlocal {
namespace detail {
namespace {

// NAME-00000 or NAME-r-00000, with a codec's extension or none.
bool is_part_name(std::string_view name) {
  for (const std::string_view extension : part_extensions) {
    if (name.ends_with(extension)) name.remove_suffix(extension.size());
  }
  const std::size_t dash = name.find_last_not_of("0123456789");
  if (dash == std::string_view::npos || name.size() - dash <= 5) return false;
  name = name.substr(0, dash + 1);
  return name == "part-" || name.ends_with("-r-") || name.ends_with("-m-");
}

}  // namespace

bool is_marker_name(std::string_view name) {
  return name == job_marker || name == success_marker || name == partition_list ||
         (name.starts_with('.') && name.ends_with(".crc"));
}

bool is_staging_name(std::string_view name) {
  const std::size_t infix = name.rfind(staging_infix);
  if (!name.starts_with('.') || infix == std::string_view::npos || infix == 0) return false;
  const std::string_view digits = name.substr(infix + staging_infix.size());
  return digits.size() == staging_digits && parse_number<std::uint64_t>(digits);
}

bool has_job_marker(const std::string& directory) {
  return ::access(to_text(directory, "/", job_marker).c_str(), F_OK) == 0;
}

}  // namespace detail

bool is_job_output(const std::string& path) {
  if (!detail::has_job_marker(path)) return false;
  return std::ranges::all_of(
      detail::sys::list_directory(path, Error::Kind::output), [&](const std::string& name) {
        struct stat status{};
        return (detail::is_marker_name(name) || detail::is_part_name(name)) &&
               ::lstat(to_text(path, "/", name).c_str(), &status) == 0 && S_ISREG(status.st_mode);
      });
}

}  // namespace mrlocal
