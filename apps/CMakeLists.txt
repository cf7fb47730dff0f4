# Everything here sees the public headers alone, as a user's program does.

pkg_check_modules(regex REQUIRED IMPORTED_TARGET libpcre2-8 libhs)

file(GLOB sources CONFIGURE_DEPENDS mrlocal/*.cc jobs/*.cc streaming/*.cc hadoop/*.cc)
add_executable(mrlocal ${sources})
target_include_directories(mrlocal PRIVATE .)
target_link_libraries(mrlocal PRIVATE
  mrlocal::cli PkgConfig::regex PkgConfig::mrlocal_engine_libraries simdjson::simdjson)
mrlocal_embed(mrlocal examples/wordcount.cc wordcount_source.inc)

if(BUILD_TESTING)
  foreach(example wordcount wordcount_split wordcount_driver join kmeans pagerank)
    add_executable(example_${example} examples/${example}.cc)
    target_link_libraries(example_${example} PRIVATE mrlocal::cli)
  endforeach()
endif()
