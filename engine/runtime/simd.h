// Chooses among the instruction sets for which Highway compiles each kernel. Its own dispatcher
// would do, but lives in a shared library that takes longer to load than a small job takes to run.

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <vector>

// Include this before Highway. On ARM64, NEON is the baseline and the only target.
#ifdef __x86_64__
// AVX-512 pays for its instruction that compresses bytes, which the first CPUs with it lack.
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_AVX3)
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif

namespace mrlocal::detail {

enum class SimdTarget { baseline, ssse3, avx2, avx512 };

// Those that this CPU runs, from worst to best.
std::vector<SimdTarget> supported_simd_targets();

// The best, unless a test or benchmark has set another.
extern std::atomic<SimdTarget> simd_target;

template <auto baseline, decltype(baseline)... better>
auto choose_kernel() {
  static constexpr std::array kernels = {baseline, (better ? better : baseline)...};
  return kernels[static_cast<std::size_t>(simd_target.load(std::memory_order_relaxed))];
}

}  // namespace mrlocal::detail

// The version of kernel `name` to call. Highway gives nullptr for targets that it did not compile.
#define MRLOCAL_KERNEL(name)                                                               \
  choose_kernel<&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSSE3(name), HWY_CHOOSE_AVX2(name), \
                HWY_CHOOSE_AVX3_DL(name)>()
