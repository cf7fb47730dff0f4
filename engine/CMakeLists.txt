# Only the headers of these are used, which keeps their shared libraries out of start-up.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)

# What the engine's own sources, tests and benchmarks compile with.
add_library(mrlocal_internal INTERFACE)
target_include_directories(mrlocal_internal INTERFACE .)
target_include_directories(mrlocal_internal SYSTEM INTERFACE
  ${mrlocal_abseil_INCLUDE_DIRS} ${HIGHWAY_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR} ${JSON_INCLUDE_DIR})
target_compile_definitions(mrlocal_internal INTERFACE
  XXH_INLINE_ALL MRLOCAL_VERSION="${PROJECT_VERSION}")

function(mrlocal_library name)
  add_library(mrlocal_${name} STATIC ${ARGN})
  add_library(mrlocal::${name} ALIAS mrlocal_${name})
  set_target_properties(mrlocal_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_options(mrlocal_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(mrlocal_${name} PRIVATE $<TARGET_PROPERTY:mrlocal_internal,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(mrlocal_${name} PRIVATE $<TARGET_PROPERTY:mrlocal_internal,INTERFACE_COMPILE_DEFINITIONS>)
  mrlocal_precompile(mrlocal_${name} <absl/container/flat_hash_map.h>)
endfunction()

file(GLOB engine_sources CONFIGURE_DEPENDS
     runtime/*.cc text/*.cc table/*.cc record/*.cc input/*.cc map/*.cc shuffle/*.cc output/*.cc stages/*.cc)
if(MRLOCAL_THREAD_SCHEDULER)
  list(TRANSFORM engine_sources REPLACE ".*/runtime/scheduler.cc" ${PROJECT_SOURCE_DIR}/tests/support/thread_scheduler.cc)
endif()
mrlocal_library(engine ${engine_sources})
# It reads and writes arrays of pointers as vectors of integers.
set_source_files_properties(map/key_columns.cc PROPERTIES COMPILE_OPTIONS -fno-strict-aliasing)
target_compile_features(mrlocal_engine PUBLIC cxx_std_20)
target_include_directories(mrlocal_engine PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(mrlocal_engine PRIVATE
  Threads::Threads TBB::tbb PkgConfig::mrlocal_engine_libraries BZip2::BZip2 simdjson::simdjson
  ${mrlocal_abseil_flags})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cc spark/*.cc)
mrlocal_library(cli ${cli_sources})
target_link_libraries(mrlocal_cli PUBLIC mrlocal_engine PRIVATE PkgConfig::mrlocal_cli_libraries)
mrlocal_embed(mrlocal_cli spark/driver.py spark_driver.inc)
