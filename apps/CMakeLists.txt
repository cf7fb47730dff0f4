# Everything here sees the public headers alone, as a user's program does.

pkg_check_modules(regex REQUIRED IMPORTED_TARGET libpcre2-8)

file(GLOB sources CONFIGURE_DEPENDS mrlocal/*.cc jobs/*.cc tables/*.cc regex/*.cc streaming/*.cc hadoop/*.cc)
add_executable(mrlocal ${sources})
target_include_directories(mrlocal PRIVATE .)
target_include_directories(mrlocal SYSTEM PRIVATE ${mrlocal_abseil_INCLUDE_DIRS})
target_link_libraries(mrlocal PRIVATE
  mrlocal::cli PkgConfig::regex PkgConfig::mrlocal_engine_libraries ${mrlocal_abseil_flags})
mrlocal_precompile(mrlocal <mrlocal/mrlocal.h>)
mrlocal_embed(mrlocal examples/wordcount.cc wordcount_source.inc)

# A HADOOP_HOME whose commands are links to mrlocal. The build tree has the install's layout.
set(hadoop_version 3.4.2)
set(hadoop_home ${PROJECT_BINARY_DIR}/share/mrlocal/hadoop)
target_compile_definitions(mrlocal PRIVATE
  MRLOCAL_HADOOP_VERSION="${hadoop_version}" MRLOCAL_HADOOP_HOME="../share/mrlocal/hadoop")
file(MAKE_DIRECTORY ${hadoop_home}/bin)
foreach(command hadoop mapred hdfs yarn)
  file(CREATE_LINK ../../../../bin/mrlocal ${hadoop_home}/bin/${command} SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY ${hadoop_home}/sbin)
foreach(script start-all start-dfs start-yarn stop-all stop-dfs stop-yarn)
  file(CREATE_LINK ../../../../bin/mrlocal ${hadoop_home}/sbin/${script}.sh SYMBOLIC)
endforeach()
foreach(jar tools/lib/hadoop-streaming mapreduce/hadoop-mapreduce-examples)
  file(WRITE ${hadoop_home}/share/hadoop/${jar}-${hadoop_version}.jar
       "A placeholder: mrlocal's hadoop command goes by this file's name.\n")
endforeach()

if(NOT CMAKE_CROSSCOMPILING)
  set(share ${PROJECT_BINARY_DIR}/share)
  file(MAKE_DIRECTORY ${share}/man/man1 ${share}/bash-completion/completions)
  add_custom_command(TARGET mrlocal POST_BUILD
    COMMAND mrlocal manual > ${share}/man/man1/mrlocal.1
    COMMAND mrlocal completion > ${share}/bash-completion/completions/mrlocal)
endif()

if(BUILD_TESTING)
  foreach(example wordcount wordcount_split wordcount_driver join kmeans pagerank)
    add_executable(example_${example} examples/${example}.cc)
    target_link_libraries(example_${example} PRIVATE mrlocal::cli)
  endforeach()
endif()

# The jobs that the benchmark times, compiled as a user would. They are too many to build again for
# each sanitizer.
if(BUILD_TESTING AND CMAKE_BUILD_TYPE STREQUAL Release)
  file(GLOB suite CONFIGURE_DEPENDS examples/suite/*.cc)
  foreach(source ${suite})
    cmake_path(GET source STEM job)
    add_executable(example_suite_${job} ${source})
    target_compile_options(example_suite_${job} PRIVATE -O2 -UNDEBUG)
    target_link_libraries(example_suite_${job} PRIVATE mrlocal::cli ${mrlocal_abseil_flags})
  endforeach()
endif()
