find_package(benchmark REQUIRED)

add_executable(bench_generate generate.cc)
target_link_libraries(bench_generate PRIVATE mrlocal::engine)
