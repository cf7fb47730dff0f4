// The map stage: every worker takes chunks from the source and runs the job's mapper on them.

#pragma once

#include "input/source.h"
#include "mrlocal/detail/program.h"
#include "output/destination.h"
#include "runtime/control.h"
#include "shuffle/shuffle.h"

namespace mrlocal::detail {

// Leaves the records with the shuffle.
void map_into(Shuffle& shuffle, Source& source, const Program& program, Control& control);

// For a map-only job: writes one part per split.
void map_into(Destination& destination, Source& source, const Program& program, Control& control);

}  // namespace mrlocal::detail
