// The side of the submitting process: it plans the splits, and publishes what the tasks wrote.

#pragma once

#include "mrlocal/detail/program.h"
#include "spark/submit.h"

namespace mrlocal::detail::spark {

// Makes the plan run on the cluster. Throws a usage Error if it cannot.
void move_to_cluster(Plan& plan, Cluster cluster);

}  // namespace mrlocal::detail::spark
