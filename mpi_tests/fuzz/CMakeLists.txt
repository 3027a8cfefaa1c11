# libFuzzer targets, built by run.sh with clang. Only the parsers are compiled, so this is a project of its own.
cmake_minimum_required(VERSION 4.4)
project(ncdseq_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(root ${PROJECT_SOURCE_DIR}/../..)
include(${root}/cmake/dependencies.cmake)

add_compile_options(-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)
file(GLOB sources CONFIGURE_DEPENDS ${root}/src/support/*.cpp ${root}/src/sequence/*.cpp ${root}/src/labels/*.cpp)
add_library(parsers STATIC ${sources} ${root}/src/cli/arguments.cpp)
target_include_directories(parsers PUBLIC ${root}/include ${root}/src)
target_link_libraries(parsers PUBLIC fmt::fmt LibArchive::LibArchive PkgConfig::xxhash PkgConfig::isal)

foreach(name sequences table taxonomy values)
  add_executable(${name}_fuzz ${name}_fuzz.cpp)
  target_link_libraries(${name}_fuzz PRIVATE parsers)
endforeach()
