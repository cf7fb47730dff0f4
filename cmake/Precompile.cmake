# Has Clang parse the standard library, and any further headers given, once for all of `target`. That
# halves the sanitizers' builds. GCC gains less, and goes without, so that a missing include shows.
function(mrlocal_precompile target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <atomic> <charconv> <chrono> <cmath> <condition_variable> <filesystem> <functional>
      <map> <memory> <numeric> <optional> <ranges> <span> <string> <variant> <vector> ${ARGN})
  endif()
endfunction()
