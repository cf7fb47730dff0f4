// Estimates how many distinct keys a job has emitted, from the one in 1,024 whose hashes are
// sampled. All workers share one. Thread-safe, and takes no lock.

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace mrlocal::detail {

class CardinalityEstimator {
 public:
  // A hash is sampled if it has none of these bits.
  static constexpr std::uint64_t sample_rate = 1024;
  static constexpr std::uint64_t sample_bits = sample_rate - 1;

  // Takes a sampled hash, and returns whether it is new. Once the table is half full, at 16 million
  // keys, all that it lacks count as new every time.
  bool add(std::uint64_t hash) {
    const std::uint32_t tag = static_cast<std::uint32_t>(hash >> 32) | 1;
    for (std::size_t i = hash >> (64 - slot_bits);; i = (i + 1) % slots_.size()) {
      std::uint32_t held = slots_[i].load(std::memory_order_relaxed);
      if (held == 0 &&
          (samples_ >= slots_.size() / 2 || slots_[i].compare_exchange_strong(held, tag))) {
        ++samples_;
        return true;
      }
      if (held == tag) return false;
    }
  }
  std::uint64_t distinct_keys() const { return samples_ * sample_rate; }

 private:
  static constexpr int slot_bits = 15;

  std::array<std::atomic<std::uint32_t>, 1 << slot_bits> slots_{};
  std::atomic<std::uint64_t> samples_ = 0;
};

}  // namespace mrlocal::detail
