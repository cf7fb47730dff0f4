#include <algorithm>
#include <exception>
#include <string>

#include "mrlocal/emitter.h"
#include "mrlocal/error.h"
#include "mrlocal/text.h"
#include "runtime/job_context.h"

namespace mrlocal {

const Configuration& Context::config() const { return worker_.context->options().config; }
const std::string& Context::work_output_path() const { return worker_.context->work_output_path; }
std::size_t Context::memory_share() const { return worker_.context->plan().share; }
std::size_t Context::record_limit() const { return worker_.context->plan().record_limit; }
void Context::warn(std::string_view message) const { worker_.context->warn(message); }
void Context::check_cancelled() const { worker_.context->check(); }

std::string Context::place() const {
  if (file().empty()) return {};
  std::string place = quote(file());
  if (worker_.counted_to != nullptr) {
    std::uint64_t line = worker_.lines_counted;  // Up to and including the record's first byte.
    for_each_line({worker_.counted_to, worker_.record + 1}, [&](std::string_view) { ++line; });
    place += to_text(", line ", line);
  }
  return to_text(place, ", offset ", offset());
}

void detail::fail_record(WorkerState& worker, std::string_view problem) {
  const std::string_view file = worker.task.file;
  throw Error(Error::Kind::job, to_text(Context(worker).place(), file.empty() ? "" : ": ", problem),
              std::string(file));
}

void detail::fail_job(const WorkerState& worker) {
  worker.context->failure().fail(std::current_exception());
}

}  // namespace mrlocal
