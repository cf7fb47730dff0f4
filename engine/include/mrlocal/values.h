// What reduce reads.
//
//   void reduce(std::string_view station, auto& values, auto& out) const {
//     double highest = *values.begin();  // A group is never empty.
//     for (const double celsius : values) highest = std::max(highest, celsius);
//     out.emit(station, highest);
//   }

#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <iterator>
#include <string_view>

#include "mrlocal/detail/folder.h"

namespace mrlocal {
namespace detail {
template <class Job, class Feed>
class TypedProgram;
}

// The `values` that reduce receives: one group's, in the order of their keys and then of the input.
// They are streamed, so the range can be walked only once, and a value's views last only until the
// next step. Values that reduce leaves unread are skipped.
template <class Job>
class Values {
 public:
  using Key = typename Job::Key;
  using Value = typename Job::Value;

  struct iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = Value;
    using difference_type = std::ptrdiff_t;
    using pointer = const Value*;
    using reference = const Value&;

    const Value& operator*() const { return values->records_.value(); }
    const Value* operator->() const { return &**this; }
    bool operator==(iterator other) const { return at_end() == other.at_end(); }
    void operator++(int) { ++*this; }
    iterator& operator++() {
      values->advance();
      return *this;
    }
    bool at_end() const { return values == nullptr || !values->in_group_; }

    Values* values = nullptr;
  };

  // Const, so that reduce may take `const auto& values`.
  iterator begin() const { return {const_cast<Values*>(this)}; }
  iterator end() const { return {}; }

  // The whole key of the current value. With `group_fields`, it changes within a group.
  Key key() const { return current_key_.key<Key>(encoded_key()); }

 private:
  template <class, class>
  friend class detail::TypedProgram;

  // Calls `visit(key, values)` on each group, and returns their number.
  static std::uint64_t for_each_group(const Job& job, detail::SortedRecords& records, auto visit) {
    Values values(job, records);
    detail::Decoder decoder;
    std::uint64_t groups = 0;
    for (; values.start_group(); ++groups) {
      visit(decoder.key<Key>(values.first_key_.view()), values);
      if (values.failure_) std::rethrow_exception(values.failure_);
      while (values.in_group_) values.advance();
    }
    return groups;
  }

  Values(const Job& job, detail::SortedRecords& records)
      : records_(job, records), more_(records_.next()) {}

  std::string_view encoded_key() const { return in_group_ ? records_.key() : first_key_.view(); }

  bool start_group() {
    if (!more_) return false;
    first_key_.assign_padded(records_.key());
    group_ = detail::group_of<Job>(first_key_.view());
    in_group_ = true;
    return true;
  }

  void advance() {
    if (!in_group_) return;
    try {
      more_ = records_.next();
    } catch (...) {  // It must fail the job, even if reduce swallows it.
      in_group_ = false;
      failure_ = std::current_exception();
      throw;
    }
    in_group_ = more_ && (records_.repeats_key() ||
                          (detail::Grouped<Job> && records_.key().starts_with(group_)));
  }

  detail::Folder<Job> records_;
  bool more_;
  bool in_group_ = false;
  detail::ByteBuffer first_key_;
  std::string_view group_;
  mutable detail::Decoder current_key_;
  std::exception_ptr failure_;
};

}  // namespace mrlocal
