// One worker's overflow: records that its full tables had no slot for, cut by the hashes of their
// keys into a parcel for each partition. For one thread at a time.

#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "mrlocal/detail/record.h"
#include "runtime/memory.h"

namespace mrlocal::detail {

// Records end to end, each after the top half of its key's hash, so that none is hashed again.
struct Parcel {
  using Tag = std::uint32_t;

  std::size_t partition = 0;
  Buffer buffer;
  char* end = nullptr;
};

class Outbox {
 public:
  // REQUIRES: `partitions` is a power of two.
  Outbox(std::size_t partitions, Memory& memory) : open_(partitions), memory_(memory) {}

  // Takes a padded record.
  [[gnu::always_inline]] void add(Record record, std::uint64_t hash) {
    const auto tag = static_cast<Parcel::Tag>(hash >> 32);
    // The hash's low bits choose the partition, and its high bits the slot there.
    const std::size_t partition = hash & (open_.size() - 1);
    Parcel& parcel = open_[partition];
    const std::size_t most =
        sizeof tag + Record::max_header + record.key.size() + record.value.size();
    if (most > static_cast<std::size_t>(parcel.buffer.data() + parcel.buffer.size() - parcel.end))
        [[unlikely]] {
      renew(partition, most);
    }
    store(parcel.end, tag);
    char* const key =
        Record::write_header(parcel.end + sizeof tag, record.key.size(), record.value.size());
    parcel.end = copy_padded(copy_padded(key, record.key), record.value);
  }

  // Closes the parcels that are not yet full.
  void flush() {
    for (Parcel& parcel : open_) close(parcel);
  }
  std::vector<Parcel> take_closed() { return std::exchange(closed_, {}); }

 private:
  void close(Parcel& parcel) {
    if (parcel.end != nullptr) closed_.push_back(std::exchange(parcel, {}));
  }
  void renew(std::size_t partition, std::size_t least) {
    close(open_[partition]);
    Buffer buffer = memory_.allocate(std::max(least, memory_.plan().outbox / open_.size()));
    char* const start = buffer.data();
    open_[partition] = {partition, std::move(buffer), start};
  }

  std::vector<Parcel> open_;
  std::vector<Parcel> closed_;
  Memory& memory_;
};

}  // namespace mrlocal::detail
