#include "cluster/team.hpp"

#include <omp.h>

#include "ncdseq/support/stopwatch.hpp"

namespace ncdseq::cluster {

Team::Team(std::unique_ptr<Service> service, std::size_t threads) : service_(std::move(service)) {
  host_ = std::thread([this, threads] {
#pragma omp parallel num_threads(threads)
    try {
      work(omp_get_thread_num());
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      has_news_.notify_one();
    }
  });
}

Team::~Team() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  has_work_.notify_all();
  host_.join();
}

void Team::submit(std::uint64_t id, std::string_view request) {
  auto running = std::make_shared<Running>(Running{id, service_->open(request)});
  const std::lock_guard lock(mutex_);
  queue_.push_back(std::move(running));
  has_work_.notify_all();
}

std::vector<Finished> Team::collect(double seconds) {
  std::unique_lock lock(mutex_);
  has_news_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return failure_ || !finished_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
  return std::exchange(finished_, {});
}

void Team::work(std::size_t thread) {
  std::unique_lock lock(mutex_);
  for (;;) {
    has_work_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (closing_) return;
    const std::shared_ptr<Running> running = queue_.front();
    const std::size_t slices = running->task->slices();
    const std::size_t slice = running->started++;
    if (running->started == slices) queue_.pop_front();
    lock.unlock();
    const Stopwatch watch;
    running->task->run(slice, thread);
    lock.lock();
    running->thread_seconds += watch.seconds();
    if (++running->ended < slices) continue;
    lock.unlock();
    Finished finished{running->id, running->thread_seconds, running->task->result()};
    running->task.reset();
    lock.lock();
    finished_.push_back(std::move(finished));
    has_news_.notify_one();
  }
}

}  // namespace ncdseq::cluster
