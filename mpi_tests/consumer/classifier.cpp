// classifier DATABASE QUERIES classifies a file's sequences in memory, and classifier RESULT reads a result. Either
// prints each query's id, its last call with the confidence, and its nearest reference.

#include <cstdio>
#include <ncdseq/ncdseq.hpp>
#include <ncdseq/sequence/reader.hpp>

namespace {

void print(const ncdseq::Answer& answer) {
  std::printf("%s\t%s\t%.4f\t%s\n", answer.id.c_str(), answer.calls.back().name.c_str(), answer.calls.back().confidence,
              answer.neighbours.empty() ? "" : answer.neighbours[0].reference.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc == 2) ncdseq::read_result(argv[1], print);
    if (argc != 3) return argc == 2 ? 0 : 2;
    std::vector<ncdseq::Sequence> sequences;
    ncdseq::sequence::Reader reader{std::string(argv[2])};
    for (ncdseq::sequence::Record record; reader.next(record);) sequences.push_back({record.id, record.bases});
    for (const ncdseq::Answer& answer : ncdseq::Classifier(argv[1]).classify(sequences)) print(answer);
  } catch (const std::exception& fault) {
    std::fprintf(stderr, "%s\n", fault.what());
    return 1;
  }
}
