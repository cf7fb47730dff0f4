#include "runtime/simd.h"

namespace mrlocal::detail {

std::vector<SimdTarget> supported_simd_targets() {
  std::vector<SimdTarget> targets = {SimdTarget::baseline};
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("ssse3")) return targets;
  targets.push_back(SimdTarget::ssse3);
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma"))) {
    return targets;
  }
  targets.push_back(SimdTarget::avx2);
  // Every CPU with these two has the rest of what Highway calls AVX3_DL.
  if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bitalg")) {
    targets.push_back(SimdTarget::avx512);
  }
#endif
  return targets;
}

std::atomic<SimdTarget> simd_target = supported_simd_targets().back();

}  // namespace mrlocal::detail
