#include "runtime/team.hpp"

#include <omp.h>

#include <utility>

#include "ncdseq/support/stopwatch.hpp"

namespace ncdseq::runtime {

Team::Team(std::shared_ptr<Service> service, std::size_t threads) : service_(std::move(service)), threads_(threads) {
  host_ = std::thread([this] {
#pragma omp parallel num_threads(threads_)
    work(tasks_, omp_get_thread_num());
  });
}

Team::~Team() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  tasks_.has_work.notify_all();
  errands_.has_work.notify_all();
  host_.join();
  if (errand_runner_.joinable()) errand_runner_.join();
  const std::lock_guard lock(mutex_);  // ThreadSanitizer sees this order, where it cannot see OpenMP's own.
}

void Team::submit(std::uint64_t id, Bytes request) { enqueue(tasks_, {id, service_->open(std::move(request)), {}}); }

void Team::submit_errand(std::uint64_t id, Bytes request, std::optional<int> forward_to) {
  if (!errand_runner_.joinable()) errand_runner_ = std::thread([this] { work(errands_, threads_); });
  enqueue(errands_, {id, service_->open(std::move(request)), forward_to});
}

void Team::enqueue(Queue& queue, Running running) {
  const std::lock_guard lock(mutex_);
  queue.tasks.push_back(std::make_shared<Running>(std::move(running)));
  queue.has_work.notify_all();
}

bool Team::has_work_ahead() {
  const std::lock_guard lock(mutex_);
  return !tasks_.tasks.empty();
}

std::vector<Finished> Team::collect(double seconds) {
  std::unique_lock lock(mutex_);
  has_news_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return failure_ || !finished_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
  return std::exchange(finished_, {});
}

void Team::work(Queue& queue, std::size_t thread) noexcept {
  try {
    take_slices(queue, thread);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    has_news_.notify_one();
  }
}

void Team::take_slices(Queue& queue, std::size_t thread) {
  std::unique_lock lock(mutex_);
  for (;;) {
    queue.has_work.wait(lock, [&] { return closing_ || !queue.tasks.empty(); });
    if (closing_) return;
    const std::shared_ptr<Running> running = queue.tasks.front();
    const std::size_t slices = running->task->slices();
    const std::size_t slice = running->started++;
    if (running->started == slices) queue.tasks.pop_front();
    lock.unlock();
    const Stopwatch watch;
    running->task->run(slice, thread);
    lock.lock();
    running->thread_seconds += watch.seconds();
    if (++running->ended < slices) continue;
    lock.unlock();
    Finished finished{running->id, running->thread_seconds, running->task->result(), running->forward_to};
    running->task.reset();
    lock.lock();
    finished_.push_back(std::move(finished));
    has_news_.notify_one();
  }
}

}  // namespace ncdseq::runtime
