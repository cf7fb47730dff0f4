// Raw memory: unaligned loads and stores, short copies, and a buffer that grows.

#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace mrlocal::detail {

static_assert(std::endian::native == std::endian::little, "mrlocal needs a little-endian CPU");

// Every buffer of the engine's may be read and written this far past its end, which lets short keys
// move in whole registers with no branch on their length.
inline constexpr std::size_t padding = 64;

// A byte times this is a word that has it eight times.
inline constexpr std::uint64_t each_byte = 0x0101010101010101;

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  return value;
}

template <class T>
void store(void* to, const T& value) {
  std::memcpy(to, static_cast<const void*>(&value), sizeof value);
}

// A view goes to memory and back as two words. Copied whole, GCC builds it on the stack first, and
// the wide load stalls on the two narrow stores.
inline std::string_view load_view(const char* from) {
  return {load<const char*>(from), load<std::size_t>(from + sizeof(char*))};
}
inline void store_view(char* to, std::string_view view) {
  store(to, view.data());
  store(to + sizeof(char*), view.size());
}

// For a view that the job's code may copy whole: it is stored whole, so that such a load does not
// stall.
[[gnu::always_inline]] inline void set_view(std::string_view& view, const char* data,
                                            std::size_t size) {
  using Words [[gnu::vector_size(16)]] = std::uint64_t;
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(std::string_view(data, size));
  store(&view, Words{words[0], words[1]});
}

// The address need not be valid. A function that only prefetches must be inlined by force: GCC
// otherwise finds that it has no effect, and drops the call.
[[gnu::always_inline]] inline void prefetch_address(std::uintptr_t address) {
  __builtin_prefetch(std::bit_cast<const void*>(address));
}

// Converts to big-endian, or back.
template <std::unsigned_integral T>
T swap_bytes(T value) {
  return static_cast<T>(__builtin_bswap64(value) >> (64 - 8 * sizeof(T)));
}

// Copies between two padded buffers, and returns the end of the copy.
inline char* copy_padded(char* to, std::string_view from) {
  if (from.size() <= 32) {
    std::memcpy(to, from.data(), 32);
  } else {
    std::memcpy(to, from.data(), from.size());
  }
  return to + from.size();
}

// Copies exactly these bytes, and returns the end of the copy. Short ones are copied as overlapping
// pieces, which is cheaper than the call to memcpy, and takes one path for most words.
inline char* copy_exact(char* to, std::string_view from) {
  const std::size_t size = from.size();
  const auto both_ends = [&](std::size_t inset, std::size_t piece) {
    std::memcpy(to + inset, from.data() + inset, piece);
    std::memcpy(to + size - inset - piece, from.data() + size - inset - piece, piece);
  };
  if (size > 32) {
    std::memcpy(to, from.data(), size);
  } else if (size > 16) {
    both_ends(0, 16);
  } else if (size >= 4) {
    both_ends(0, 4);
    both_ends(size / 8 * 4, 4);
  } else if (size > 0) {
    both_ends(0, 1);
    to[size / 2] = from[size / 2];
  }
  return to + size;
}

// A padded run of bytes that grows at its end. Growing moves it.
class ByteBuffer {
 public:
  ByteBuffer() = default;
  ByteBuffer(ByteBuffer&& other) noexcept { swap(other); }
  ByteBuffer& operator=(ByteBuffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~ByteBuffer() {
    if (begin_ != nullptr) std::free(begin_);  // Most decoders never grow theirs.
  }

  char* data() const { return begin_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  std::size_t spare() const { return static_cast<std::size_t>(limit_ - end_); }
  std::string_view view() const { return {begin_, size()}; }
  void clear() { end_ = begin_; }
  // Also frees the memory, if one large record has made the buffer much larger than usual.
  void clear_and_shrink() {
    constexpr std::size_t usual = std::size_t{1} << 20;
    if (size() + spare() > usual) *this = {};
    clear();
  }

  // Returns the end, with room for `size` bytes there. Say how far you wrote with `set_end`.
  char* room(std::size_t size) {
    if (size >= spare()) [[unlikely]] {
      grow(size);
    }
    return end_;
  }
  void set_end(char* end) { end_ = end; }

  void append(std::string_view bytes) { set_end(copy_exact(room(bytes.size()), bytes)); }
  void append_padded(std::string_view bytes) { set_end(copy_padded(room(bytes.size()), bytes)); }
  void assign_padded(std::string_view bytes) {
    clear();
    append_padded(bytes);
  }

 private:
  void grow(std::size_t more);
  void swap(ByteBuffer& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

// Memory that does not change for a while, and may be read up to its end.
class StableText {
 public:
  StableText() = default;
  explicit StableText(std::string_view text)
      : first_end_(reinterpret_cast<std::uintptr_t>(text.data()) + 1),
        ends_(text.size() > padding ? text.size() - padding : 0) {}
  // For a caller that will ask only of padded memory that does not change.
  static StableText everywhere() {
    StableText all;
    all.ends_ = ~std::size_t{0};
    return all;
  }

  // Whether `part` ends inside the text, with `padding` bytes of it still to follow. One comparison
  // tests both: an end before the text's start wraps around to a huge number.
  bool pads(std::string_view part) const {
    return reinterpret_cast<std::uintptr_t>(part.data()) + part.size() - first_end_ < ends_;
  }

 private:
  std::uintptr_t first_end_ = 0;
  std::size_t ends_ = 0;
};

}  // namespace mrlocal::detail
