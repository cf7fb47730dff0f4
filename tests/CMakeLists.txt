find_package(GTest REQUIRED)
find_program(PYTEST NAMES pytest-3 pytest)
option(MRLOCAL_FUZZ "Link the targets in fuzz/ with libFuzzer" OFF)

# Behaviour of the library. Each fuzz target runs here too, on seeded input and on past findings.
# It is cut in two halves that can run at once.
file(GLOB sources CONFIGURE_DEPENDS */*_test.cc)
add_executable(library_tests ${sources} fuzz/targets.cc)
target_include_directories(library_tests PRIVATE .)
target_link_libraries(library_tests PRIVATE
  mrlocal::cli mrlocal_internal TBB::tbb GTest::gmock GTest::gtest_main)
mrlocal_precompile(library_tests <gmock/gmock.h> <mrlocal/mrlocal.h>)
if(MRLOCAL_THREAD_SCHEDULER)
  target_compile_definitions(library_tests PRIVATE MRLOCAL_THREAD_SCHEDULER)
endif()
foreach(half 0 1)
  add_test(NAME library_${half} COMMAND library_tests --gtest_brief=1)
  set_tests_properties(library_${half} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${half}")
endforeach()

# Behaviour of the real programs, in two halves that can run at once.
add_test(NAME apps COMMAND ${PYTEST} -q apps)
add_test(NAME programs COMMAND ${PYTEST} -q --ignore=slow --ignore=apps)
set_tests_properties(apps programs PROPERTIES
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  ENVIRONMENT "MRLOCAL_BUILD=${PROJECT_BINARY_DIR};MRLOCAL_CXX_FLAGS=${CMAKE_CXX_FLAGS}")

if(MRLOCAL_FUZZ)
  add_custom_target(fuzzers)
  foreach(target records tables containers keys runs globs configuration)
    add_executable(fuzz_${target} fuzz/main.cc fuzz/targets.cc)
    target_include_directories(fuzz_${target} PRIVATE .)
    target_compile_definitions(fuzz_${target} PRIVATE MRLOCAL_FUZZ_TARGET=${target})
    target_link_libraries(fuzz_${target} PRIVATE mrlocal::cli mrlocal_internal)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${target})
  endforeach()
endif()
