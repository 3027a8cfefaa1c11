file(GLOB gzip_sources CONFIGURE_DEPENDS *.cpp)
add_library(ncdseq_gzip STATIC ${gzip_sources})
target_link_libraries(ncdseq_gzip PUBLIC ncdseq_options hwy::hwy ZLIB::ZLIB)
