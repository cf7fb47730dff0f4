// What this process may use.

#pragma once

#include <cstddef>
#include <limits>
#include <string>

namespace mrlocal::detail {

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

struct Machine {
  std::size_t cores = unlimited;
  std::size_t memory = unlimited;
  std::size_t address_space = unlimited;
  std::size_t open_files = unlimited;
};

// The least of the hardware, the CPU affinity, the cgroups and the resource limits. Read once.
const Machine& this_machine();

// The limits of the process's cgroups, v1 or v2, and of their parents. Paths start at `root`.
Machine cgroup_limits(const std::string& root);

}  // namespace mrlocal::detail
