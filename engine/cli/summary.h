// What a command says on standard error when its jobs are done.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "mrlocal/stats.h"

namespace mrlocal::detail {

// One line, on what the first job read and the last one wrote. `output` may be empty.
std::string summary_line(std::span<const Stats> jobs, const Stats& last, std::string_view output,
                         double seconds);

// In the layout of Hadoop's log, which other tools parse.
std::string counters_text(const Stats& stats);

}  // namespace mrlocal::detail
