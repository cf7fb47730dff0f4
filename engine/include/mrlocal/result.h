// A job's output as typed records, to read or to feed to the next job.
//
//   mrlocal::ResultOf<WordCount> counts;
//   mrlocal::run(WordCount{}, "books", counts);
//   for (const auto& [word, count] : counts) ...
//   mrlocal::run(Histogram{}, counts, "histogram");  // Histogram::Input is the same pair

#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string_view>
#include <utility>

#include "mrlocal/detail/encoding.h"
#include "mrlocal/detail/record.h"

namespace mrlocal {
namespace detail {

struct Run;
using SharedRun = std::shared_ptr<const Run>;

std::uint64_t record_count(const Run& run);
// Moves `frame` on and returns its records, read into `buffer` if need be. Empty past the last.
std::string_view next_frame(const Run& run, std::size_t& frame, ByteBuffer& buffer);

// The engine's way into a Result.
struct ResultAccess {
  static auto& run_of(auto& result) { return result.run_; }
};

}  // namespace detail

// The records of every part, in order. They are charged to the memory budget, and lie in a private
// temporary file where it has no room for them. Copies share the records, which never change; a job
// that succeeds points its Result at new ones, so one Result can be both input and output.
template <class Key, class Value>
class Result {
 public:
  using value_type = std::pair<Key, Value>;

  // Single-pass. Views in a record last until the iterator moves on.
  class iterator {
   public:
    using value_type = Result::value_type;
    using difference_type = std::ptrdiff_t;

    explicit iterator(detail::SharedRun run) : run_(std::move(run)) {
      if (run_) ++*this;
    }

    const value_type& operator*() const { return current_; }
    const value_type* operator->() const { return &current_; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !run_; }
    void operator++(int) { ++*this; }
    iterator& operator++() {
      if (rest_.empty()) rest_ = detail::next_frame(*run_, frame_, buffer_);
      if (rest_.empty()) {
        run_.reset();
        return *this;
      }
      const auto record = detail::Record::at(rest_.data());
      current_ = {keys_.key<Key>(record.key), values_.value<Value>(record.value)};
      rest_ = {record.end(), rest_.data() + rest_.size()};
      return *this;
    }

   private:
    detail::SharedRun run_;
    std::size_t frame_ = 0;
    detail::ByteBuffer buffer_;
    std::string_view rest_;
    detail::Decoder keys_;
    detail::Decoder values_;
    value_type current_{};
  };

  iterator begin() const { return iterator(run_); }
  std::default_sentinel_t end() const { return {}; }
  std::uint64_t size() const { return run_ ? detail::record_count(*run_) : 0; }
  bool empty() const { return size() == 0; }

 private:
  friend struct detail::ResultAccess;
  detail::SharedRun run_;
};

}  // namespace mrlocal
