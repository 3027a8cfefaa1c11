#include "ncdseq/cluster/service.hpp"

namespace ncdseq::cluster {
namespace {

class SimpleTask final : public Task {
 public:
  explicit SimpleTask(std::function<void()> work) : work_(std::move(work)) {}
  [[nodiscard]] std::size_t slices() const override { return 1; }
  void run(std::size_t /*slice*/, std::size_t /*thread*/) override { work_(); }
  Bytes result() override { return {}; }

 private:
  std::function<void()> work_;
};

class SimpleService final : public Service {
 public:
  SimpleService(Work work, std::string_view job, std::size_t threads)
      : work_(std::move(work)), job_(job), threads_(threads) {}
  std::unique_ptr<Task> open(std::string_view request) override {
    return std::make_unique<SimpleTask>([this, kept = Bytes(request)] { work_(job_, kept, threads_); });
  }

 private:
  Work work_;
  Bytes job_;
  std::size_t threads_;
};

}  // namespace

Services::mapped_type simple_service(const Work& work) {
  return
      [work](std::string_view job, std::size_t threads) { return std::make_unique<SimpleService>(work, job, threads); };
}

}  // namespace ncdseq::cluster
