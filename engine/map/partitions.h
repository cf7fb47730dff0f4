// The second level of combining, which takes the workers' overflow (see Outbox). The keys are cut
// by hash into partitions, and each has one pair of tables, so a key is held once however many
// workers emit it.
//
// Parcels wait in a partition's inbox until there are enough to repay fetching its tables into the
// cache. The worker that brings the last one becomes the partition's owner, and folds them all.
// Others leave their parcels and go on, so no one waits while records are folded.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "map/long_table.h"
#include "map/outbox.h"
#include "map/record_writer.h"
#include "map/short_table.h"

namespace mrlocal::detail {

// Thread-safe.
class HashPartitions {
 public:
  HashPartitions(const Program& program, const RecordWriter::Setup& setup, std::uint64_t hash_seed,
                 JobContext& context);

  std::size_t size() const { return partitions_.size(); }
  void deliver(Parcel parcel, Totals& totals);

  // Which partition with no owner holds the most, and how much.
  std::pair<std::size_t, std::size_t> largest() const;
  // Empties a partition, unless it has an owner just now.
  std::vector<Fragment> take(std::size_t number, Totals& totals);

 private:
  struct Tables {
    explicit Tables(const HashPartitions& all);
    std::size_t bytes() const { return buffer.bytes() + short_table.bytes() + long_table.bytes(); }

    RecordBuffer buffer;
    RecordWriter writer;
    ShortTable short_table;
    LongTable long_table;
  };

  struct alignas(64) Partition {
    std::mutex mutex;  // Guards the next four, and is held for no longer than a push.
    std::vector<Parcel> inbox;
    std::size_t inbox_bytes = 0;
    std::size_t table_bytes = 0;
    bool is_owned = false;
    std::optional<Tables> tables;                 // For the owner alone.
    std::atomic<std::size_t> takeable_bytes = 0;  // All that it holds, but 0 while it is owned.
  };

  // Owns the partition while it folds the inbox, and then calls `then(tables)`. REQUIRES: `lock`
  // holds the partition's mutex, and it has no owner.
  void own(Partition& partition, std::unique_lock<std::mutex>& lock, Totals& totals,
           auto then) const;
  void fold(std::vector<Parcel> parcels, Tables& tables, Totals& totals) const;

  const Program& program_;
  const RecordWriter::Setup& setup_;
  std::uint64_t hash_seed_;
  JobContext& context_;
  std::deque<Partition> partitions_;
};

}  // namespace mrlocal::detail
