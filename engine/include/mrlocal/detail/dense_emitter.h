// The `out` of a map whose keys are small numbers (see DenseKeys). Its `emit` folds the value into
// the worker's array, inside the job's own loop: nothing is encoded or hashed.

#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "mrlocal/detail/dense_keys.h"

namespace mrlocal::detail {

// Fails the job.
[[noreturn]] void refuse_key(std::size_t number, bool is_signed, std::size_t count,
                             WorkerState& worker);

// What lasts from one DenseEmitter to the next. For one thread at a time.
template <class Job>
struct DenseTarget {
  WorkerState& worker;
  DenseArray array;    // The worker's. Empty if the sink gives none,
  MapOut<Job>& plain;  // and the records then go here.
};

// It lives for one loop over records, as a local variable, so that the compiler can keep all of it
// in registers.
template <class Job>
class DenseEmitter : public Context {
  using Keys = DenseKeys<Job>;
  using Key = typename Job::Key;
  using Value = typename Job::Value;
  using Total = TotalOf<Job>;

 public:
  DenseEmitter(const Job& job, const DenseTarget<Job>& target)
      : Context(target.worker),
        job_(job),
        target_(target),
        count_(Keys::count(job)),
        totals_(reinterpret_cast<Total*>(target.array.totals)),
        seen_(target.array.seen) {
    if constexpr (holds_total) {
      has_total_ = has_array() && seen_[0];
      if (has_total_) total_ = *totals_;
    }
  }
  ~DenseEmitter() {
    if constexpr (holds_total) {
      if (has_total_) {
        std::construct_at(totals_, total_);
        seen_[0] = true;
      }
    }
    target_.worker.totals.map_output_records += folded_;
    target_.worker.totals.combine_input_records += folded_;
  }

  bool has_array() const { return Dense<Job> && totals_ != nullptr; }

  // As Emitter's.
  [[gnu::always_inline]] void emit(Argument<Key> key, Argument<Value> value) {
    const std::size_t number = Keys::number_of(ArgumentFor<Key>::unwrap(key));
    if (number >= (Keys::fixed_count > 0 ? Keys::fixed_count : count_)) [[unlikely]] {
      refuse_key(number, !std::is_unsigned_v<Key>, count_, target_.worker);
    }
    if (!has_array()) return target_.plain.emit(key, value);
    if constexpr (Dense<Job>) {
      try {
        fold(number, as_decoded(Value(ArgumentFor<Value>::unwrap(value))));
      } catch (...) {
        fail_job(target_.worker);
        throw;
      }
    }
  }
  char* scratch(std::size_t size) { return target_.plain.scratch(size); }

  // For code that names the type of `out`.
  operator Emitter<Key, Value>&()
    requires(!CountsKeys<Job>)
  {
    return target_.plain;
  }

 private:
  // The only total there is can stay in registers too.
  static constexpr bool holds_total = std::same_as<Key, None> && sizeof(Total) <= 128;

  [[gnu::always_inline]] void fold(std::size_t number, Value&& value) {
    ++folded_;
    if constexpr (holds_total) {
      if (has_total_) [[likely]] {
        return add_value(job_, total_, std::move(value));
      }
      add_first_value(job_, total_, std::move(value));
      has_total_ = true;
    } else {
      if (seen_[number]) [[likely]] {
        return add_value(job_, totals_[number], std::move(value));
      }
      add_first_value(job_, *std::construct_at(totals_ + number), std::move(value));
      seen_[number] = true;
    }
  }

  const Job& job_;
  const DenseTarget<Job>& target_;
  std::size_t count_;
  Total* totals_;
  bool* seen_;
  std::size_t folded_ = 0;
  bool has_total_ = false;
  std::conditional_t<holds_total, Total, None> total_{};
};

}  // namespace mrlocal::detail
