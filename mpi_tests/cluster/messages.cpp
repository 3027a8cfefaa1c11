// Under mpirun: every rank sends the next one messages that travel in parts, and checks those that it gets.

#include <cstdio>

#include "ncdseq/runtime/communicator.hpp"

namespace {

constexpr std::size_t kPartBytes = 5000;
constexpr auto kSizes = {std::size_t{0}, kPartBytes, kPartBytes + 1, 700 * kPartBytes, std::size_t{1}};

ncdseq::Bytes message_of(int rank, std::size_t size) {
  ncdseq::Bytes bytes(size, '\0');
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(i % 251 + rank);
  return bytes;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  ncdseq::runtime::Communicator communicator(kPartBytes);
  int tag = 0;
  for (const std::size_t size : kSizes) {
    communicator.send((communicator.rank() + 1) % communicator.size(), tag++, message_of(communicator.rank(), size));
  }
  tag = 0;
  for (const std::size_t size : kSizes) {
    auto message = communicator.poll();
    while (!message) message = communicator.poll();
    if (message->tag != tag++ || message->bytes != message_of(message->from, size)) communicator.abort(1);
  }
  std::puts("whole and in order");
}
