cmake_minimum_required(VERSION 3.22)
project(mrlocal VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "MapReduce on one machine, with Hadoop's results")

option(MRLOCAL_BUILD_APPS "Build the mrlocal program" ${PROJECT_IS_TOP_LEVEL})
option(MRLOCAL_THREAD_SCHEDULER "Use plain threads in place of oneTBB, for ThreadSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O3)  # For our own targets alone: an unoptimised engine is of no use.
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # It fires inside std::string's operator+.
endif()
include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

add_subdirectory(engine)
if(MRLOCAL_BUILD_APPS)
  add_subdirectory(apps)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
  if(BUILD_TESTING)
    add_subdirectory(tests)
    add_subdirectory(bench)
  endif()
endif()
