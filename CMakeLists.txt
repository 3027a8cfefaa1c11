cmake_minimum_required(VERSION 4.4)
project(ncdseq VERSION 0.1.0 DESCRIPTION "DNA classification by normalized compression distance" LANGUAGES C CXX)

option(NCDSEQ_TESTS "Build the unit tests and the benchmarks' programs" OFF)
option(NCDSEQ_NEURAL "Build the neural classifier's module, if libtorch is found" ON)
option(NCDSEQ_UNITY "Compile the files of each folder as one, which is several times faster from cold" ON)
option(NCDSEQ_WERROR "Treat warnings as errors" OFF)
option(NCDSEQ_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(NCDSEQ_SANITIZE_THREADS "Build with the thread sanitizer" OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT NCDSEQ_SANITIZE AND NOT NCDSEQ_SANITIZE_THREADS)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "ncdseq needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and a scan would keep folders from being compiled as one.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
# Headers that only the sources need.
find_package(Boost REQUIRED CONFIG)
find_package(cxxopts REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

# Fused multiply-adds would round differently from one CPU to the next.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno -fno-semantic-interposition
  $<$<BOOL:${NCDSEQ_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NCDSEQ_UNITY)
  add_compile_options(-Wno-subobject-linkage)  # It takes a source file that is included for a header.
endif()
if(NCDSEQ_SANITIZE)
  add_compile_options(-Og -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
elseif(NCDSEQ_SANITIZE_THREADS)
  add_compile_options(-Og -fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()

# Most of a file's compile time is its headers, so the files of a folder are compiled as one. A kernel that Highway
# includes again for each instruction set stays by itself.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${NCDSEQ_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    file(STRINGS ${source} is_kernel REGEX "foreach_target")
    if(NOT is_kernel)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
    endif()
  endforeach()
endfunction()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|engines/neural/torch)/[^/]*$")
add_library(ncdseq STATIC ${library_sources})
compile_by_folder(ncdseq)
add_library(ncdseq::ncdseq ALIAS ncdseq)
target_compile_features(ncdseq INTERFACE cxx_std_20)  # Enough for the installed headers.
target_include_directories(ncdseq PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ncdseq PUBLIC fmt::fmt PRIVATE
  hwy::hwy MPI::MPI_C OpenMP::OpenMP_CXX HDF5::HDF5 LibArchive::LibArchive ZLIB::ZLIB BZip2::BZip2
  LibLZMA::LibLZMA PkgConfig::xxhash PkgConfig::isal $<TARGET_NAME_IF_EXISTS:PkgConfig::htslib> ${CMAKE_DL_LIBS}
  $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
file(RELATIVE_PATH modules ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/ncdseq)
target_compile_definitions(ncdseq PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX NCDSEQ_VERSION="${PROJECT_VERSION}"
  NCDSEQ_HIGHWAY_VERSION="${hwy_VERSION}" NCDSEQ_INSTALLED_MODULES="${modules}")

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(ncdseq_cli ${cli_sources})
compile_by_folder(ncdseq_cli)
set_target_properties(ncdseq_cli PROPERTIES OUTPUT_NAME ncdseq)
target_include_directories(ncdseq_cli SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
target_link_libraries(ncdseq_cli PRIVATE ncdseq cxxopts::cxxopts)

if(NCDSEQ_NEURAL)
  include(cmake/neural.cmake)
endif()
include(cmake/install.cmake)

if(NCDSEQ_TESTS)
  enable_testing()
  add_subdirectory(mpi_tests)
  add_subdirectory(bench)
endif()
