# What the libraries link with. This file is installed, and find_package(mrlocal) runs it too.

find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(mrlocal_engine_libraries REQUIRED QUIET IMPORTED_TARGET GLOBAL
                  icu-uc libisal liblzma libzstd)
pkg_check_modules(mrlocal_cli_libraries REQUIRED QUIET IMPORTED_TARGET GLOBAL pugixml)
find_package(BZip2 REQUIRED)
find_package(simdjson REQUIRED)
