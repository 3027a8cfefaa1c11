add_library(ncdseq_dna STATIC
  alphabet.cpp
  base_copies.cpp
  context_coder.cpp
  context_kernel.cpp
  context_training.cpp
  copies.cpp
  open_frames.cpp
  part.cpp
  protein_copies.cpp
  protein_seeds.cpp
  scorer.cpp
  sketch_kernel.cpp
  training.cpp
  translated_query.cpp
  word_probabilities.cpp
)
target_link_libraries(ncdseq_dna PUBLIC ncdseq_options PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
