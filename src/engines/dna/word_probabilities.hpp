#pragma once

#include <vector>

namespace ncdseq::engines::dna {

/// A number for each word: a triplet in the low six bits, and above them the bases that came before it.
using WordTable = std::vector<double>;

/// The probability of each codon given its context, from the counts of words in genes.
WordTable coding_probabilities(const WordTable& counts);

/// The probability of each triplet given its context, from the counts of words outside genes.
WordTable noncoding_probabilities(const WordTable& counts);

}  // namespace ncdseq::engines::dna
