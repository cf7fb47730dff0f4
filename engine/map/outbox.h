// The overflow of one of a worker's tables: records that it had no slot for, cut by the hashes of
// their keys into a parcel for each partition. For one thread at a time.

#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/memory.h"

namespace mrlocal::detail {

// Records end to end, in the form in which a ShortTable or a LongTable passes them on.
struct Parcel {
  enum class Keys { short_ones, long_ones };

  Keys keys = {};
  std::size_t partition = 0;
  Buffer buffer;
  char* end = nullptr;
};

class Outbox {
 public:
  // REQUIRES: `partitions` is a power of two.
  Outbox(Parcel::Keys keys, std::size_t partitions, Memory& memory)
      : keys_(keys), open_(partitions), memory_(memory) {}

  // The end of the key's parcel, with room for `size` bytes and padding. Move it past what you add.
  [[gnu::always_inline]] char*& end_for(std::uint64_t hash, std::size_t size) {
    // The hash's low bits choose the partition, and its high bits the slot there.
    const std::size_t partition = hash & (open_.size() - 1);
    Parcel& parcel = open_[partition];
    if (size > static_cast<std::size_t>(parcel.buffer.data() + parcel.buffer.size() - parcel.end))
        [[unlikely]] {
      renew(partition, size);
    }
    __builtin_prefetch(parcel.end + 128, 1);  // The parcels are too many for the CPU to follow.
    return parcel.end;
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
  [[gnu::noinline]] void renew(std::size_t partition, std::size_t least) {
    close(open_[partition]);
    Buffer buffer = memory_.allocate(std::max(least, memory_.plan().outbox / open_.size()));
    char* const start = buffer.data();
    open_[partition] = {keys_, partition, std::move(buffer), start};
  }

  Parcel::Keys keys_;
  std::vector<Parcel> open_;
  std::vector<Parcel> closed_;
  Memory& memory_;
};

}  // namespace mrlocal::detail
