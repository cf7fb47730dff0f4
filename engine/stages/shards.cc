#include "stages/shards.h"

#include <algorithm>
#include <vector>

#include "record/rebatcher.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

std::size_t count_shards(const Program& program, const Control& control) {
  constexpr std::size_t most_shards = 32;
  const bool combines_in_tables = program.shape().combines && program.shape().layout.flat;
  const bool has_room = control.memory().share() >= 64 * mib;
  return combines_in_tables && has_room && control.workers() > 2
             ? std::min(control.workers(), most_shards)
             : 0;
}

}  // namespace

Shards::Shards(Shuffle& shuffle, const Program& program, Control& control)
    : shuffle_(shuffle),
      program_(program),
      control_(control),
      enough_bytes_(std::max(64 * mib / control.workers(), mib)),
      shards_(count_shards(program, control)) {}

void Shards::offer(Piler& piler, std::size_t worker) {
  if (shards_.empty() || piler.pile().bytes() < enough_bytes_ || !piler.keys_repeat()) return;
  const std::vector<Segment> segments = piler.take();
  std::vector<std::vector<const char*>> waiting(shards_.size());
  for (const Segment& segment : segments) {
    for_each_record(segment.records, [&](const char* start, Record record) {
      const std::size_t shard = (checksum_of(record.key) >> 32) * shards_.size() >> 32;
      waiting[shard].push_back(start);
      if (waiting[shard].size() < Batch::max_size) return;
      feed(shards_[shard], waiting[shard], worker);
      waiting[shard].clear();
    });
  }
  for (std::size_t i = 0; i < shards_.size(); ++i) {
    const std::size_t shard = (worker + i) % shards_.size();  // So that workers do not queue up.
    feed(shards_[shard], waiting[shard], worker);
  }
}

void Shards::feed(Shard& shard, std::span<const char* const> records, std::size_t worker) {
  for (const char* const record : records) __builtin_prefetch(record);
  const std::scoped_lock lock(shard.mutex);
  control_.check();
  if (!shard.piler) {
    shard.task.control = &control_;
    shard.piler.emplace(shuffle_, program_, shard.task);
  }
  shard.piler->set_worker(worker);
  Rebatcher batches(*shard.piler, program_.shape().layout);
  for (const char* const record : records) batches.add(shard.piler->writer().unframed(record));
  batches.flush();
}

void Shards::flush() {
  control_.for_each(shards_.size(), [&](std::size_t i, std::size_t worker) {
    if (shards_[i].piler) shards_[i].piler->flush();
    control_.task(worker).totals += shards_[i].task.totals;
  });
}

}  // namespace mrlocal::detail
