// Streaming as a job on the engine: a script per split, and a script per part.

#pragma once

#include "mrlocal/command.h"
#include "streaming/setup.h"

namespace mrlocal::streaming {

void run_job(const Setup& setup, const Input& input, const Output& output, Driver& driver);

}  // namespace mrlocal::streaming
