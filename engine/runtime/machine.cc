#include "runtime/machine.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "mrlocal/text.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

// A kernel file's text; empty if there is no such file.
std::string read_setting(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor == -1) return {};
  std::array<char, 8 * kib> text;
  const ssize_t size = ::read(descriptor, text.data(), text.size());
  ::close(descriptor);
  return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

// No limit is spelt "max" or -1, and neither parses.
std::size_t limit_in(std::string_view text) {
  return parse_number<std::size_t>(trim(text)).value_or(unlimited);
}

std::size_t cores_in(std::string_view quota, std::string_view period) {
  if (limit_in(quota) == unlimited || limit_in(period) == unlimited) return unlimited;
  return divide_up(limit_in(quota), std::max<std::size_t>(limit_in(period), 1));
}

// A container sees its own group at the mount point, so the walk goes all the way up.
void for_each_ancestor(const std::string& mount, std::string_view group, auto visit) {
  for (; group.size() > 1; group = group.substr(0, group.rfind('/'))) {
    visit(to_text(mount, group, "/"));
  }
  visit(mount + "/");
}

std::size_t resource_limit(int resource) {
  rlimit limit{};
  return ::getrlimit(resource, &limit) == 0 ? limit.rlim_cur : unlimited;
}

std::size_t cores_in_affinity() {
  cpu_set_t allowed;
  const bool known = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return static_cast<std::size_t>(known ? CPU_COUNT(&allowed) : ::sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace

Machine cgroup_limits(const std::string& root) {
  Machine limits;
  const auto lower = [](std::size_t& limit, std::size_t to) { limit = std::min(limit, to); };
  const std::string mounts = root + "/sys/fs/cgroup";
  for_each_line(read_setting(root + "/proc/self/cgroup"), [&](std::string_view line) {
    line.remove_prefix(line.find(':') + 1);  // ID:CONTROLLERS:/PATH
    const std::string controllers = to_text(",", line.substr(0, line.find(':')), ",");
    const std::string_view group = line.substr(line.find(':') + 1);
    if (!group.starts_with('/')) return;
    if (controllers == ",,") {
      for_each_ancestor(mounts, group, [&](const std::string& directory) {
        lower(limits.memory, limit_in(read_setting(directory + "memory.max")));
        const std::string cpu = read_setting(directory + "cpu.max");
        lower(limits.cores, cores_in(cpu.substr(0, cpu.find(' ')), cpu.substr(cpu.find(' ') + 1)));
      });
    }
    if (controllers.find(",memory,") != std::string::npos) {
      for_each_ancestor(mounts + "/memory", group, [&](const std::string& directory) {
        lower(limits.memory, limit_in(read_setting(directory + "memory.limit_in_bytes")));
      });
    }
    if (controllers.find(",cpu,") != std::string::npos) {
      for_each_ancestor(mounts + "/cpu", group, [&](const std::string& directory) {
        lower(limits.cores, cores_in(read_setting(directory + "cpu.cfs_quota_us"),
                                     read_setting(directory + "cpu.cfs_period_us")));
      });
    }
  });
  return limits;
}

const Machine& this_machine() {
  static const Machine machine = [] {
    const Machine cgroup = cgroup_limits("");
    const auto ram = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
    return Machine{.cores = std::max<std::size_t>(std::min(cgroup.cores, cores_in_affinity()), 1),
                   .memory = std::min({cgroup.memory, ram, resource_limit(RLIMIT_DATA)}),
                   .address_space = resource_limit(RLIMIT_AS),
                   .open_files = resource_limit(RLIMIT_NOFILE)};
  }();
  return machine;
}

}  // namespace mrlocal::detail
