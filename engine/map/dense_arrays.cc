#include "map/dense_arrays.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "mrlocal/detail/dense_emitter.h"
#include "mrlocal/text.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

std::size_t total_size(const Program& program) {
  return std::max<std::size_t>(program.shape().totals.size, 1);
}

class DenseCursor final : public Cursor {
 public:
  DenseCursor(ByteBuffer records, std::size_t count)
      : records_(std::move(records)), entries_(count + lookahead), rest_(entries_.data(), count) {
    const std::size_t size = count > 0 ? records_.size() / count : 0;
    for (std::size_t i = 0; i < count; ++i) entries_[i].record = records_.data() + i * size;
  }

  std::span<const Entry> next() override { return std::exchange(rest_, {}); }
  bool is_exhausted() const override { return rest_.empty(); }
  bool records_stay() const override { return true; }  // Numbers and flat totals have no views.

 private:
  ByteBuffer records_;
  std::vector<Entry> entries_;
  std::span<const Entry> rest_;
};

}  // namespace

bool DenseArrays::suit(const Program& program, const MemoryPlan& plan) {
  const std::size_t keys = program.shape().dense_keys;
  return keys > 0 && keys <= plan.dense_array / (total_size(program) + sizeof(bool));
}

DenseArrays::DenseArrays(const Program& program, JobContext& context)
    : program_(program),
      keys_(program.shape().dense_keys),
      keys_per_task_(96 * kib / (total_size(program) + sizeof(Entry)) + 1),
      charge_(context.memory()) {
  for (std::size_t i = 0; i < divide_up(keys_, keys_per_task_); ++i)
    tasks_.push_back({0, i, i + 1});
}

DenseArray DenseArrays::make() {
  const std::size_t totals = keys_ * total_size(program_);
  const std::size_t size = DenseArray::alignment + totals + keys_;
  auto pages = std::make_unique<ReusablePages>(size);
  char* const start =
      pages->data() + -reinterpret_cast<std::uintptr_t>(pages->data()) % DenseArray::alignment;
  const DenseArray array{start, static_cast<bool*>(std::memset(start + totals, 0, keys_))};

  const std::scoped_lock lock(mutex_);
  charge_.set(charge_.size() + size);
  pages_.push_back(std::move(pages));
  return arrays_.emplace_back(array);
}

std::unique_ptr<Cursor> DenseArrays::open(ReduceTask task, WorkerState& worker) {
  ByteBuffer records;
  const std::size_t count = program_.read_dense(
      arrays_, task.first * keys_per_task_, std::min(task.last * keys_per_task_, keys_), records);
  worker.totals.combine_output_records += count;
  return std::make_unique<DenseCursor>(std::move(records), count);
}

void refuse_key(std::size_t number, bool is_signed, std::size_t count, WorkerState& worker) {
  const std::string key = is_signed ? to_text(static_cast<std::int64_t>(number)) : to_text(number);
  try {
    Context(worker).fail(to_text("the key ", key, " is out of range: `key_count` is ", count,
                                 ", and keys must be from 0 to below that"));
  } catch (...) {
    fail_job(worker);
    throw;
  }
}

}  // namespace mrlocal::detail
