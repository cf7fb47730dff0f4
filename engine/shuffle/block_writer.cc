#include "shuffle/block_writer.h"

#include "mrlocal/detail/pack.h"

#include "runtime/job_context.h"

namespace mrlocal::detail {
namespace {

class BlockWriter final : public Sink::Local {
 public:
  BlockWriter(std::size_t block_size, absl::FunctionRef<void(std::string_view)> take,
              const JobContext& context)
      : block_size_(block_size), take_(take), context_(context) {}

  void begin(Position /*first*/) override {}
  void end(Position /*next*/) override {}
  void consume(Batch& batch) override {
    for (std::size_t i = 0; i < batch.size; ++i) add(batch.trimmed_record(i));
  }
  void finish() override {
    context_.check();
    if (block_.size() > 0) take_(block_.view());
    block_.clear();
  }

  void add(Record record) {
    append_record(block_, record);
    ++records_;
    if (block_.size() >= block_size_) finish();
  }
  std::uint64_t records() const { return records_; }

 private:
  std::size_t block_size_;
  absl::FunctionRef<void(std::string_view)> take_;
  const JobContext& context_;
  ByteBuffer block_;
  std::uint64_t records_ = 0;
};

}  // namespace

std::uint64_t write_blocks(SortedRecords& records, const Program& program, WorkerState& worker,
                           std::size_t block_size, absl::FunctionRef<void(std::string_view)> take) {
  BlockWriter writer(block_size, take, *worker.context);
  if (program.shape().combines) {
    const std::unique_ptr<Reducer> combiner = program.make_combiner(worker, writer);
    combiner->begin({});
    combiner->reduce(records);
    combiner->end({});
    worker.totals.combine_input_records += records.count();
    worker.totals.combine_output_records += writer.records();
  }
  // Only a job that does not combine has records left, and each of those has a chunk index.
  const ValueLayout values = program.shape().layout;
  std::uint64_t more_in_packs = 0;
  for (; !records.empty(); records.pop()) {
    const Record record = records.front();  // With its affixes.
    writer.add(record);
    if (!Pack::suits(values)) continue;
    const std::size_t size = record.value.size() - Affixes::chunk_index_size(record.value);
    more_in_packs += Pack::count({record.value.data(), size}, values.size) - 1;
  }
  writer.finish();
  return writer.records() + more_in_packs;
}

}  // namespace mrlocal::detail
