# A project that uses the installed library, as test_install.py does.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)
find_package(ncdseq 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE ncdseq::ncdseq)
add_executable(classifier classifier.cpp)
target_link_libraries(classifier PRIVATE ncdseq::ncdseq)
