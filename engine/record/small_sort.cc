// An entry's place is the number of smaller words. Counting them takes a few vector comparisons and
// no branch, where an insertion sort would mispredict once per entry.

#include "record/small_sort.h"

#include <cstdint>
#include <limits>

#include "runtime/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "record/small_sort.cc"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mrlocal::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <std::size_t capacity>
HWY_INLINE void sort_up_to(std::span<const Entry> entries, Entry* sorted) {
  constexpr hn::CappedTag<std::int64_t, 8> lanes;
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;  // Most CPUs compare only signed lanes.
  HWY_ALIGN std::int64_t words[capacity];
  const char* records[capacity];
  for (std::int64_t& word : words) word = std::numeric_limits<std::int64_t>::max();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    words[i] = static_cast<std::int64_t>(entries[i].word ^ sign);
    records[i] = entries[i].record;
  }
  // Each lane counts the words that are below its own.
  constexpr std::size_t width = hn::MaxLanes(lanes);
  hn::Vec<decltype(lanes)> counts[capacity / width];
  for (auto& count : counts) count = hn::Zero(lanes);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto word = hn::Set(lanes, words[i]);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < capacity / width; ++j) {
      const auto is_smaller = hn::Lt(word, hn::Load(lanes, words + j * width));
      counts[j] = hn::Sub(counts[j], hn::VecFromMask(lanes, is_smaller));  // True is -1.
    }
  }
  HWY_ALIGN std::int64_t smaller[capacity];
#pragma GCC unroll 8
  for (std::size_t j = 0; j < capacity / width; ++j)
    hn::Store(counts[j], lanes, smaller + j * width);
  std::uint8_t ties[capacity] = {};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    sorted[smaller[i] + ties[smaller[i]]++] = {static_cast<std::uint64_t>(words[i]) ^ sign,
                                               records[i]};
  }
}

}  // namespace

void sort_entries(std::span<const Entry> entries, Entry* sorted) {
  if (entries.size() <= 8) return sort_up_to<8>(entries, sorted);
  if (entries.size() <= 16) return sort_up_to<16>(entries, sorted);
  if (entries.size() <= 24) return sort_up_to<24>(entries, sorted);
  sort_up_to<small_sort_limit>(entries, sorted);
}

}  // namespace mrlocal::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mrlocal::detail {

void small_sort(std::span<const Entry> entries, Entry* sorted) {
  MRLOCAL_KERNEL(sort_entries)(entries, sorted);
}

}  // namespace mrlocal::detail
#endif
