#pragma once

#include <array>
#include <cstddef>

#include "mrlocal/detail/program.h"

namespace mrlocal::detail {

// Up to a batch of items, picked without branches: every candidate is stored, and the end moves on
// only for those that are kept.
template <class T>
class BatchList {
 public:
  // The end, as a local variable, which stays in a register. Give it back with `close`.
  struct Appender {
    void add_if(bool keep, T item) {
      *end = item;
      end += keep;
    }
    T* end;
  };

  Appender appender() { return {items_.data() + size_}; }
  void close(Appender appender) { size_ = static_cast<std::size_t>(appender.end - items_.data()); }

  std::size_t size() const { return size_; }
  const T* begin() const { return items_.data(); }
  const T* end() const { return items_.data() + size_; }
  T operator[](std::size_t index) const { return items_[index]; }

 private:
  std::array<T, Batch::max_size + 1> items_;
  std::size_t size_ = 0;
};

using Folds = BatchList<Fold>;
using StagedList = BatchList<const char*>;

}  // namespace mrlocal::detail
