find_package(GTest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*_test.cpp)
add_executable(unit_tests ${unit_sources})
compile_by_folder(unit_tests)
target_link_libraries(unit_tests PRIVATE ncdseq hwy::hwy ZLIB::ZLIB BZip2::BZip2 LibLZMA::LibLZMA PkgConfig::isal
  GTest::gtest_main)
if(TARGET ncdseq-torch)
  add_dependencies(unit_tests ncdseq-torch)
endif()
add_test(NAME unit_tests COMMAND unit_tests)
target_include_directories(unit_tests PRIVATE . unit)

# Compiled only, so that they keep up with the library and clang-tidy sees them.
file(GLOB other_sources CONFIGURE_DEPENDS fuzz/*.cpp consumer/*.cpp)
add_library(other_tests OBJECT ${other_sources})
target_link_libraries(other_tests PRIVATE ncdseq)

add_executable(messages cluster/messages.cpp)
target_link_libraries(messages PRIVATE ncdseq)
