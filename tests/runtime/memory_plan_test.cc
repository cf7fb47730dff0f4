#include "runtime/memory_plan.h"

#include <gtest/gtest.h>

#include "mrlocal/options.h"

namespace mrlocal::detail {
namespace {

void expect_to_fit(const MemoryPlan& plan) {
  SCOPED_TRACE(testing::Message() << plan.budget << " bytes for " << plan.workers << " workers");
  const auto each = [&](std::size_t bytes) { return plan.workers * bytes; };
  const std::size_t sorting = each(4 * plan.sort_range);
  const std::size_t writing = plan.parked_output + plan.compression;

  const std::size_t while_mapping = plan.program + plan.data + plan.run_index + plan.read_input +
                                    sorting + each(2 * plan.chunk + 2 * plan.largest_block);
  const std::size_t while_reducing =
      plan.program + plan.data + sorting + each(plan.output_segment) + writing;
  // All records are on disk by then, and only a Result and the kept views are left of `data`.
  const std::size_t while_merging = plan.program + plan.result + each(plan.kept_views) +
                                    plan.run_index + plan.merge_input + plan.merge_output + writing;
  EXPECT_LE(while_mapping, plan.budget);
  EXPECT_LE(while_reducing, plan.budget);
  EXPECT_LE(while_merging, plan.budget);

  // What no spill frees must leave room for records.
  EXPECT_LT(each(plan.short_table + plan.long_table + 2 * plan.outbox + plan.inbox +
                 plan.kept_views + plan.smallest_spill),
            plan.data);
  EXPECT_LT(each(plan.state_table + plan.state_table / 2 + plan.state_batch + plan.kept_views +
                 plan.smallest_spill),
            plan.data);
  EXPECT_LT(each(plan.dense_array + plan.kept_views + plan.smallest_spill) + plan.result,
            plan.data);
}

TEST(MemoryPlan, ItsPartsAddUpToNoMoreThanTheBudget) {
  for (std::size_t budget = min_memory; budget < std::size_t{1} << 42; budget += budget / 3) {
    for (const std::size_t workers : {1U, 2U, 3U, 8U, 64U, 1024U}) {
      if (workers <= MemoryPlan::most_workers(budget)) expect_to_fit(MemoryPlan(budget, workers));
    }
  }
}

}  // namespace
}  // namespace mrlocal::detail
