#include "map/state_store.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "mrlocal/detail/combining_reader.h"
#include "mrlocal/text.h"
#include "runtime/job_context.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

// So few are made before anything is known of their size.
constexpr std::size_t first_states = 4;

}  // namespace

char* StateStore::make_state() {
  if (unused_ == 0) {
    const std::size_t each = made_ == 0 ? type_.size : bytes() / made_;
    const std::size_t count = std::min(made_, 16 * kib / each) + 1;
    const std::size_t size = count * type_.size + type_.alignment;
    char* const room = arena_.room(size, size).data();
    char* const first = room + -reinterpret_cast<std::uintptr_t>(room) % type_.alignment;
    arena_.set_next(first + count * type_.size);
    Slab& slab = slabs_.emplace_back(Slab{arena_.buffer(), first, 0});
    type_.construct(first, count);
    unused_ = slab.count = count;
  }
  ++made_;
  return slabs_.back().first + (slabs_.back().count - unused_--) * type_.size;
}

bool StateStore::fold(const Batch& batch, char** cells) {
  for (std::size_t i = 0, size = batch.size; i < size; ++i) {
    char* state = load<char*>(cells[i]);
    is_new_[i] = state == nullptr;
    if (state == nullptr) store(cells[i], state = make_state());
    __builtin_prefetch(state, 1);
    cells[i] = state;
  }
  const std::size_t growth = type_.fold(batch, cells, is_new_.data(), memory_.plan().state_batch);
  if (type_.has_heap) charge_growth(batch, growth);
  return growth <= memory_.plan().state_batch;
}

// To measure the heap is to visit every state. So the growth is guessed, on the high side and at
// least as what is `known`, and measured only when the guess has doubled the size.
void StateStore::charge_growth(const Batch& batch, std::size_t known) {
  constexpr std::size_t least_per_record = 32;  // The node of a std::set.
  std::size_t guess =
      heap_.size() + std::max(known, batch.size * std::max(growth_per_record_, least_per_record));
  for (std::size_t i = 0; !batch.layout.flat && i < batch.size; ++i)
    guess += batch.record(i, batch.layout).value.size();
  records_since_ += batch.size;
  if (guess <= 2 * measured_ + made_ * type_.size && made_ <= 2 * measured_states_)
    return heap_.set(guess);

  const std::size_t before = std::exchange(measured_, 0);
  for (const Slab& slab : slabs_) measured_ += type_.heap_size(slab.first, slab.count);
  growth_per_record_ = (std::max(measured_, before) - before) / std::exchange(records_since_, 0);
  measured_states_ = made_;
  heap_.set(measured_);
}

bool StateStore::are_hoarding(std::size_t record_size) const {
  constexpr std::size_t cached = 512 * kib;
  return measured_ > cached && 2 * growth_per_record_ > record_size;
}

std::size_t StateStore::safe_batch() const {
  return made_ == 0 ? first_states : memory_.plan().state_batch / (bytes() / made_) + 1;
}

void StateStore::clear() {
  for (const Slab& slab : slabs_) type_.destroy(slab.first, slab.count);
  slabs_.clear();
  arena_.release();
  heap_.set(0);
  unused_ = made_ = measured_ = measured_states_ = records_since_ = 0;
}

void check_state_size(std::size_t bytes, const WorkerState& worker) {
  const std::size_t limit = worker.context->plan().state_limit;
  if (bytes <= limit) return;
  throw Error(Error::Kind::limit,
              to_text("the state of one key has grown to ", size_text(bytes),
                      ", past the limit of ", size_text(limit),
                      " (half of --memory); raise that, or emit what the state holds as keys"));
}

}  // namespace mrlocal::detail
