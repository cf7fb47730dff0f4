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
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
    targets.push_back(SimdTarget::avx512);
  }
#endif
  return targets;
}

std::atomic<SimdTarget> simd_target = supported_simd_targets().back();

}  // namespace mrlocal::detail
