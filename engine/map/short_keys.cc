#include "map/short_keys.h"

#include "runtime/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/short_keys.cc"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mrlocal::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

std::uint64_t pack_keys(Batch batch, ShortKey seed, std::uint64_t sample_bits, ShortKeys& keys) {
  const std::size_t stride = batch.layout.stride();
  const char* staged = batch.first;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < batch.size; ++i, staged += stride) {
    const std::string_view key = Batch::key_of(staged);
    keys.low[i] = load<std::uint64_t>(key.data());
    keys.high[i] = load<std::uint64_t>(key.data() + 8);
    keys.hash[i] = key.size();
  }

  // Lanes past the batch's end hold leftovers, which do no harm.
  constexpr hn::CappedTag<std::uint64_t, 8> words;
  const auto all = [words](std::uint64_t word) HWY_ATTR { return hn::Set(words, word); };
  static_assert(Batch::max_size <= 8 * 64);
  std::uint64_t samples = 0;
  for (std::size_t i = 0; i < batch.size; i += hn::Lanes(words)) {
    const auto size = hn::Load(words, &keys.hash[i]);
    const auto partial =
        hn::Not(hn::Shl(all(~std::uint64_t{0}), hn::ShiftLeft<3>(hn::And(size, all(7)))));
    const auto low_is_full = hn::TestBit(size, all(8));
    const auto is_short = hn::Eq(hn::ShiftRight<4>(size), all(0));
    auto low = hn::Load(words, &keys.low[i]);
    auto high = hn::IfThenElseZero(low_is_full, hn::And(hn::Load(words, &keys.high[i]), partial));
    low = hn::IfThenElseZero(is_short, hn::IfThenElse(low_is_full, low, hn::And(low, partial)));
    high = hn::IfThenElse(is_short, hn::Or(high, hn::ShiftLeft<56>(hn::Add(size, all(1)))),
                          all(~std::uint64_t{0}));
    hn::Store(low, words, &keys.low[i]);
    hn::Store(high, words, &keys.high[i]);

    const auto sum = hn::Add(hn::Mul(low, all(seed.low)), hn::Mul(high, all(seed.high)));
    const auto hash = hn::Mul(hn::Xor(sum, hn::ShiftRight<32>(sum)), all(ShortKey::mixer));
    hn::Store(hash, words, &keys.hash[i]);
    const bool has_sample = !hn::AllFalse(words, hn::Eq(hn::And(hash, all(sample_bits)), all(0)));
    samples |= std::uint64_t{has_sample} << (i / 8);
  }
  return samples;
}

}  // namespace mrlocal::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mrlocal::detail {

std::uint64_t ShortKeys::pack(Batch batch, ShortKey seed, std::uint64_t sample_bits) {
  return MRLOCAL_KERNEL(pack_keys)(batch, seed, sample_bits, *this);
}

}  // namespace mrlocal::detail
#endif
