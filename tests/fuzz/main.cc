#include <cstddef>

#include "fuzz/targets.h"

#ifndef MRLOCAL_FUZZ_TARGET
#define MRLOCAL_FUZZ_TARGET records
#endif

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  mrlocal::fuzz::MRLOCAL_FUZZ_TARGET({data, size});
  return 0;
}
