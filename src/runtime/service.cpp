#include "ncdseq/runtime/service.hpp"

namespace ncdseq::runtime {
namespace {

class SerialTask final : public Task {
 public:
  explicit SerialTask(std::function<Bytes(std::size_t thread)> work) : work_(std::move(work)) {}
  [[nodiscard]] std::size_t slices() const override { return 1; }
  void run(std::size_t /*slice*/, std::size_t thread) override { result_ = work_(thread); }
  Bytes result() override { return std::move(result_); }

 private:
  std::function<Bytes(std::size_t)> work_;
  Bytes result_;
};

class SimpleService final : public SerialService {
 public:
  SimpleService(Work work, std::string_view job) : work_(std::move(work)), job_(job) {}

 private:
  Bytes run(std::string_view request, std::size_t /*thread*/) override { return work_(job_, request); }

  Work work_;
  Bytes job_;
};

}  // namespace

std::unique_ptr<Task> SerialService::open(Bytes request) {
  return std::make_unique<SerialTask>(
      [this, kept = std::move(request)](std::size_t thread) { return run(kept, thread); });
}

Services::mapped_type simple_service(const Work& work) {
  return [work](std::string_view job, std::size_t /*threads*/) { return std::make_unique<SimpleService>(work, job); };
}

}  // namespace ncdseq::runtime
