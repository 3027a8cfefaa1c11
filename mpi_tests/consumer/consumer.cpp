// Prints the version of ncdseq, and the number of records in a sequence file.

#include <iostream>
#include <ncdseq/sequence/reader.hpp>
#include <ncdseq/workflow/versions.hpp>

int main(int argc, char** argv) {
  try {
    ncdseq::sequence::Reader reader(std::string(argc > 1 ? argv[1] : "-"));
    for (ncdseq::sequence::Record record; reader.next(record);) continue;
    std::cout << ncdseq::workflow::program_version() << ' ' << reader.records_read() << '\n';
  } catch (const std::exception& fault) {
    std::cerr << fault.what() << '\n';
    return 1;
  }
}
