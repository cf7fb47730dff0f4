#include "map/key_columns.h"

#include <algorithm>
#include <chrono>
#include <random>

#include "map/cardinality_estimator.h"
#include "runtime/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/key_columns.cc"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mrlocal::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t group = BatchMask::group;
constexpr hn::CappedTag<std::uint64_t, group> words;
constexpr std::size_t lanes = hn::MaxLanes(words);
using Words = hn::Vec<decltype(words)>;
using Flags = hn::Mask<decltype(words)>;

HWY_INLINE Words all(std::uint64_t word) { return hn::Set(words, word); }

HWY_INLINE unsigned bits_of(Flags flags) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(words, flags, bits);
  return bits[0];
}

// Multiplies the low halves, which every CPU does in one instruction.
HWY_INLINE Words multiply_halves(Words a, Words b) {
  constexpr hn::CappedTag<std::uint32_t, 2 * group> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
}

// The hash is UMAC's NH: each word is offset by a random number of its own, and the products of the
// words' halves are summed. Whatever two keys are, few seeds make them collide.
constexpr std::uint64_t mixer = 0x9E3779B97F4A7C15;

HWY_INLINE Words hash_term(Words word, std::uint64_t& seed) {
  const auto offset = hn::Add(word, all(seed));
  seed = (seed ^ seed >> 32) * mixer;
  return multiply_halves(offset, hn::ShiftRight<32>(offset));
}

// The best-mixed bits of a product are in its middle, so its halves are swapped.
HWY_INLINE Words finish_hash(Words sum) {
  const auto folded = hn::Xor(sum, hn::ShiftRight<32>(sum));
  return hn::RotateRight<32>(multiply_halves(folded, all(mixer >> 32)));
}

HWY_INLINE unsigned sampled_among(Words hashes) {
  return bits_of(hn::Eq(hn::And(hashes, all(CardinalityEstimator::sample_bits)), all(0)));
}

// The 16 bytes at `offset` from every other address.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const char* const* addresses, std::ptrdiff_t offset) {
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    return LoadU(tag, reinterpret_cast<const std::uint64_t*>(*addresses + offset));
  } else {
    constexpr hn::Half<Tag> half;
    return Combine(tag, load_blocks(half, addresses + hn::MaxLanes(half), offset),
                   load_blocks(half, addresses, offset));
  }
}

// Two words from each of a vector's worth of keys.
struct Pairs {
  // Gather instructions would take several times as long.
  template <class Tag>
  static HWY_INLINE Pairs at(Tag tag, const char* const* addresses, std::ptrdiff_t offset = 0) {
    if constexpr (hn::MaxLanes(Tag()) == 1) {
      const auto key = load<ShortKey>(*addresses + offset);
      return {all(key.low), all(key.high)};
    } else {
      const auto even = load_blocks(tag, addresses, offset);
      const auto odd = load_blocks(tag, addresses + 1, offset);
      return {InterleaveLower(tag, even, odd), InterleaveUpper(tag, even, odd)};
    }
  }

  // Makes ShortKeys of bytes that run on past the keys' ends.
  HWY_INLINE Pairs cut_to(Words size) const {
    const auto unused = hn::Shl(all(~std::uint64_t{0}), hn::ShiftLeft<3>(hn::And(size, all(7))));
    const auto low_is_full = hn::TestBit(size, all(8));
    return {hn::IfThenElse(low_is_full, low, hn::AndNot(unused, low)),
            hn::Or(hn::IfThenElseZero(low_is_full, hn::AndNot(unused, high)),
                   hn::ShiftLeft<56>(hn::Add(size, all(1))))};
  }

  HWY_INLINE Words hash_terms(std::uint64_t& seed) const {
    const auto first = hash_term(low, seed);
    return hn::Add(first, hash_term(high, seed));
  }
  HWY_INLINE Words hash(std::uint64_t seed) const { return finish_hash(hash_terms(seed)); }

  Words low;
  Words high;
};

HWY_INLINE void pack_group(const Batch& batch, std::size_t first, std::uint64_t seed,
                           Slots::View table, KeyColumns& out) {
  const auto first_total = reinterpret_cast<std::uintptr_t>(table.first) + sizeof(ShortKey);
  unsigned fits = 0;
  unsigned sampled = 0;
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < group; lane += lanes) {
    const std::size_t i = first + lane;
    const auto size = hn::LoadU(words, &batch.key_sizes[i]);
    const auto is_short = hn::Eq(hn::ShiftRight<4>(size), all(0));
    const Pairs keys = Pairs::at(words, &batch.key_data[i]).cut_to(size);
    const auto hash = hn::IfThenElseZero(is_short, keys.hash(seed));
    const auto home = multiply_halves(hn::ShiftRightSame(hash, table.shift), all(table.stride));
    hn::Store(keys.low, words, &out.low[i]);
    hn::Store(keys.high, words, &out.high[i]);
    hn::Store(hash, words, &out.hash[i]);
    hn::Store(hn::Add(home, all(first_total)), words,
              reinterpret_cast<std::uint64_t*>(&out.totals[i]));
    fits |= bits_of(is_short) << lane;
    sampled |= sampled_among(hash) << lane;
  }
  out.too_long.set_group(first, ~fits);
  out.sampled.set_group(first, sampled & fits);
}

HWY_INLINE void fetch_group(std::size_t first, const KeyColumns& keys) {
#pragma GCC unroll 8
  for (std::size_t i = first; i < first + group; ++i) {
    __builtin_prefetch(keys.totals[i] - sizeof(ShortKey));
    __builtin_prefetch(keys.totals[i] + 7);
  }
}

HWY_INLINE void compare_group(std::size_t first, KeyColumns& keys) {
  unsigned settled = keys.too_long.get_group(first);
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < group; lane += lanes) {
    const std::size_t i = first + lane;
    const Pairs home = Pairs::at(words, &keys.totals[i], -std::ptrdiff_t{sizeof(ShortKey)});
    settled |= bits_of(hn::And(hn::Eq(home.low, hn::Load(words, &keys.low[i])),
                               hn::Eq(home.high, hn::Load(words, &keys.high[i]))))
               << lane;
  }
  keys.away.set_group(first, ~settled);
}

// Takes 16 bytes of every key per step. A key's last step overlaps the one before.
HWY_INLINE Words hash_long(const char* const* data, const std::size_t* sizes, std::uint64_t seed) {
  constexpr hn::RebindToSigned<decltype(words)> numbers;  // Most CPUs compare only those.
  const auto start = hn::LoadU(numbers, reinterpret_cast<const std::int64_t*>(data));
  const auto size = hn::LoadU(numbers, reinterpret_cast<const std::int64_t*>(sizes));
  const auto last_step = hn::Sub(size, hn::Set(numbers, sizeof(ShortKey)));
  auto sum = hn::BitCast(words, size);
  for (std::int64_t done = 0;; done += sizeof(ShortKey)) {
    const auto unfinished = hn::Lt(hn::Set(numbers, done), size);
    if (hn::AllFalse(numbers, unfinished)) return finish_hash(sum);
    HWY_ALIGN const char* addresses[lanes];
    hn::Store(hn::Add(start, hn::Min(hn::Set(numbers, done), last_step)), numbers,
              reinterpret_cast<std::int64_t*>(addresses));
    const auto terms = Pairs::at(words, addresses).hash_terms(seed);
    sum = hn::Add(sum, hn::IfThenElseZero(hn::RebindMask(words, unfinished), terms));
  }
}

}  // namespace

void pack_keys(const Batch& batch, KeyColumns& keys) {
  for (std::size_t i = 0; i < batch.size; i += group) pack_group(batch, i, keys.seed, {}, keys);
}

// The three steps run some groups apart, so that cache misses overlap with work on other keys.
void look_up_keys(const Batch& batch, Slots::View table, KeyColumns& keys) {
  constexpr std::size_t fetch_lag = 2 * group;
  constexpr std::size_t compare_lag = 40 * group;
  const std::size_t size = batch.size;
  const std::uint64_t seed = keys.seed;
  for (std::size_t i = 0; i < size + compare_lag; i += group) {
    if (i < size) pack_group(batch, i, seed, table, keys);
    if (i - fetch_lag < size) fetch_group(i - fetch_lag, keys);
    if (i - compare_lag < size) compare_group(i - compare_lag, keys);
  }
}

void hash_long_keys(const Batch& batch, Indices chosen, KeyColumns& keys) {
  KeyColumns::Column<const char*> data;
  KeyColumns::Column<std::size_t> sizes;
  for (std::size_t i = 0; i < round_up(chosen.size(), group); ++i) {
    const std::size_t index = chosen[std::min(i, chosen.size() - 1)];
    data[i] = batch.key_data[index];
    sizes[i] = batch.key_sizes[index];
  }
  for (std::size_t first = 0; first < chosen.size(); first += group) {
    unsigned sampled = 0;
    for (std::size_t lane = 0; lane < group; lane += lanes) {
      const auto hash = hash_long(&data[first + lane], &sizes[first + lane], keys.seed);
      hn::Store(hash, words, &keys.hash[first + lane]);
      sampled |= sampled_among(hash) << lane;
    }
    keys.sampled.set_group(first, sampled);
  }
}

void hash_keys_in(const Slots::List& slots, KeyColumns& keys) {
  for (std::size_t i = 0; i < slots.size; i += lanes) {
    hn::Store(Pairs::at(words, &slots.slots[i]).hash(keys.seed), words, &keys.hash[i]);
  }
}

}  // namespace mrlocal::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mrlocal::detail {
namespace {

// The kernels read whole groups.
const Batch& filled_up(Batch& batch) {
  for (std::size_t i = batch.size; i % BatchMask::group != 0; ++i) {
    batch.key_data[i] = batch.key_data[0];
    batch.key_sizes[i] = 0;
  }
  return batch;
}

}  // namespace

std::uint64_t KeyColumns::random_seed() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  return std::mt19937_64(static_cast<std::uint64_t>(now))();
}

void KeyColumns::pack(Batch& batch) { MRLOCAL_KERNEL(pack_keys)(filled_up(batch), *this); }

void KeyColumns::look_up(Batch& batch, Slots::View table) {
  const auto is_long = [](std::size_t size) { return size >= sizeof(ShortKey); };
  if (std::ranges::all_of(std::span(batch.key_sizes).first(batch.size), is_long)) {  // As URLs are.
    too_long.fill(true);
    sampled.fill(false);
    away.fill(false);
    return;
  }
  MRLOCAL_KERNEL(look_up_keys)(filled_up(batch), table, *this);
}

void KeyColumns::hash_long(const Batch& batch, Indices keys) {
  MRLOCAL_KERNEL(hash_long_keys)(batch, keys, *this);
}

void KeyColumns::hash_slots(const Slots::List& slots) {
  MRLOCAL_KERNEL(hash_keys_in)(slots, *this);
}

}  // namespace mrlocal::detail
#endif
