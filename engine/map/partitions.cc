#include "map/partitions.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace mrlocal::detail {
namespace {

// With more, a worker's parcels would be too small to be worth a delivery.
constexpr std::size_t most_partitions = 64;

}  // namespace

HashPartitions::Table::Table(const Program& program, const RecordWriter::Setup& setup,
                             JobContext& context)
    : buffer(context.memory()),
      writer(setup, buffer),
      index(TableValues::of_combiner(program.shape()), {context.plan().partition_table, 0}, writer,
            context.memory()) {}

HashPartitions::HashPartitions(const Program& program, const RecordWriter::Setup& setup,
                               JobContext& context)
    : program_(program),
      setup_(setup),
      context_(context),
      partitions_(std::bit_floor(std::min(context.workers().size(), most_partitions))) {}

void HashPartitions::deliver(Parcel parcel, Batch& batch, KeyColumns& keys, Totals& totals) {
  Partition& partition = partitions_[parcel.partition];
  std::unique_lock lock(partition.mutex);
  partition.inbox.push_back(std::move(parcel));
  if (std::exchange(partition.is_owned, true)) return;
  while (!partition.inbox.empty()) {
    const Parcel next = std::move(partition.inbox.back());
    partition.inbox.pop_back();
    lock.unlock();
    if (!partition.table) partition.table.emplace(program_, setup_, context_);
    fold(next, *partition.table, batch, keys, totals);
    partition.bytes = partition.table->buffer.bytes();
    lock.lock();
  }
  partition.is_owned = false;
}

void HashPartitions::fold(const Parcel& parcel, Table& table, Batch& batch, KeyColumns& keys,
                          Totals& totals) const {
  const std::size_t capacity = Batch::capacity(batch.layout);
  for (const char* next = parcel.buffer.data(); next != parcel.end;) {
    for (batch.size = 0; batch.size < capacity && next != parcel.end;) {
      const Record record = Record::at(next + sizeof(Parcel::Tag));
      keys.hash[batch.size] = std::uint64_t{load<Parcel::Tag>(next)} << 32;
      batch.add(record);
      next = record.end();
    }
    while (!table.index.reserve(batch.size, true)) table.index.clear();
    totals.combine_output_records +=
        table.index.find(batch, all_of_batch(batch.size), keys, nullptr);
    program_.fold({keys.totals.data(), batch.size}, batch.values.data());
  }
}

std::pair<std::size_t, std::size_t> HashPartitions::largest() const {
  const auto found = std::ranges::max_element(
      partitions_, {}, [](const Partition& partition) { return partition.bytes.load(); });
  return {found - partitions_.begin(), found->bytes};
}

std::vector<Fragment> HashPartitions::take(std::size_t number) {
  Partition& partition = partitions_[number];
  const std::scoped_lock lock(partition.mutex);
  if (partition.is_owned || !partition.table) return {};
  partition.table->index.release();
  partition.bytes = 0;
  return partition.table->buffer.take();
}

}  // namespace mrlocal::detail
