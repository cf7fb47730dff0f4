#include "map/partitions.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

namespace mrlocal::detail {
namespace {

// With more, a worker's parcels would be too small to be worth a delivery.
constexpr std::size_t most_partitions = 64;

}  // namespace

HashPartitions::Tables::Tables(const HashPartitions& all)
    : buffer(all.context_.memory()),
      writer(all.setup_, buffer),
      short_table(TableValues::of_combiner(all.program_.shape()),
                  {all.context_.plan().partition_table, 0}, writer, all.context_.memory()),
      long_table(TableValues::of_combiner(all.program_.shape()),
                 {all.context_.plan().partition_table, 0}, writer, all.context_.memory()) {}

HashPartitions::HashPartitions(const Program& program, const RecordWriter::Setup& setup,
                               std::uint64_t hash_seed, JobContext& context)
    : program_(program),
      setup_(setup),
      hash_seed_(hash_seed),
      context_(context),
      partitions_(std::bit_floor(std::min(context.workers().size(), most_partitions))) {}

void HashPartitions::own(Partition& partition, std::unique_lock<std::mutex>& lock, Totals& totals,
                         auto then) const {
  partition.is_owned = true;
  partition.inbox_bytes = partition.takeable_bytes = 0;
  std::vector<Parcel> parcels = std::exchange(partition.inbox, {});
  lock.unlock();
  Tables& tables = partition.tables ? *partition.tables : partition.tables.emplace(*this);
  fold(std::move(parcels), tables, totals);
  then(tables);
  lock.lock();
  partition.table_bytes = tables.bytes();
  partition.takeable_bytes = partition.table_bytes + partition.inbox_bytes;
  partition.is_owned = false;
}

void HashPartitions::deliver(Parcel parcel, Totals& totals) {
  Partition& partition = partitions_[parcel.partition];
  std::unique_lock lock(partition.mutex);
  partition.inbox_bytes += parcel.buffer.size();
  if (!partition.is_owned) partition.takeable_bytes += parcel.buffer.size();
  partition.inbox.push_back(std::move(parcel));
  const std::size_t most = context_.plan().inbox;
  while (!partition.is_owned && partition.inbox_bytes > std::min(partition.table_bytes / 2, most))
    own(partition, lock, totals, [](Tables&) {});
}

void HashPartitions::fold(std::vector<Parcel> parcels, Tables& tables, Totals& totals) const {
  const auto batch = std::make_unique<Batch>(program_.shape().layout);
  const auto keys = std::make_unique<KeyColumns>(hash_seed_);
  auto& [buffer, writer, short_table, long_table] = tables;
  for (; !parcels.empty(); parcels.pop_back()) {
    const Parcel& parcel = parcels.back();
    for (std::string_view rest(parcel.buffer.data(), parcel.end); !rest.empty();) {
      if (parcel.keys == Parcel::Keys::short_ones) {
        short_table.unpack(rest, *batch);
        while (!short_table.reserve(batch->size, true, *keys)) short_table.clear();
        totals.combine_output_records += short_table.find(*batch, *keys, nullptr);
      } else {
        LongTable::unpack(rest, *batch, *keys);
        while (!long_table.reserve(batch->size, true)) long_table.clear();
        totals.combine_output_records +=
            long_table.find(*batch, all_of_batch(batch->size), *keys, nullptr);
      }
      program_.fold({keys->totals.data(), batch->size}, batch->values.data());
    }
  }
}

std::pair<std::size_t, std::size_t> HashPartitions::largest() const {
  const auto found = std::ranges::max_element(
      partitions_, {}, [](const Partition& partition) { return partition.takeable_bytes.load(); });
  return {found - partitions_.begin(), found->takeable_bytes};
}

std::vector<Fragment> HashPartitions::take(std::size_t number, Totals& totals) {
  Partition& partition = partitions_[number];
  std::unique_lock lock(partition.mutex);
  std::vector<Fragment> taken;
  if (partition.takeable_bytes == 0) return taken;
  own(partition, lock, totals, [&](Tables& tables) {
    tables.short_table.release();
    tables.long_table.release();
    taken = tables.buffer.take();
  });
  return taken;
}

}  // namespace mrlocal::detail
