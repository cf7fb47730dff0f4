#pragma once

#include <cstddef>
#include <cstdint>

#include "mrlocal/detail/batch.h"
#include "mrlocal/detail/encoding.h"

namespace mrlocal::detail {

// Makes batches of records that are already encoded. They are not copied, and so must last until
// the next `flush`.
class Rebatcher {
 public:
  Rebatcher(Collector& collector, ValueLayout layout) : collector_(collector), batch_(layout) {}

  void add(Record record) {
    const std::size_t index = batch_.size++;
    batch_.key_data[index] = record.key.data();
    batch_.key_sizes[index] = record.key.size();
    char* const value = batch_.value(index);
    if (!batch_.layout.flat) {
      store_view(value, record.value);
    } else if (batch_.layout.size == sizeof(std::uint64_t)) {
      store(value, load_trimmed(record.value));
    } else {
      copy_exact(value, record.value);
    }
    if (batch_.size == capacity_) flush();
  }

  void flush() {
    if (batch_.size > 0) collector_.collect(batch_);
    batch_.size = 0;
  }

 private:
  Collector& collector_;
  Batch batch_;
  std::size_t capacity_ = Batch::capacity(batch_.layout);
};

}  // namespace mrlocal::detail
