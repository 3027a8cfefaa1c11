# find_package(ncdseq) gives the static library ncdseq::ncdseq.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ncdseq-targets.cmake)
