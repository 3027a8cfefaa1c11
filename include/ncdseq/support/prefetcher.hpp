#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace ncdseq {

/// Calls `produce` on a thread of its own until that gives nothing, staying at most `depth` items ahead.
/// What it throws reaches the taker after the items before it.
template <class Item>
class Prefetcher {
 public:
  Prefetcher(std::size_t depth, std::function<std::optional<Item>()> produce)
      : depth_(depth), produce_(std::move(produce)), thread_([this] { run(); }) {}
  Prefetcher(const Prefetcher&) = delete;
  ~Prefetcher() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  /// Nothing at the end, and without `wait` also while none is ready.
  std::optional<Item> take(bool wait) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !wait || ended_ || !ready_.empty(); });
    if (ready_.empty() && failure_) std::rethrow_exception(failure_);
    if (ready_.empty()) return std::nullopt;
    Item item = std::move(ready_.front());
    ready_.pop_front();
    changed_.notify_all();
    return item;
  }

  [[nodiscard]] bool is_exhausted() const {
    const std::lock_guard lock(mutex_);
    return ended_ && ready_.empty() && !failure_;
  }

 private:
  void run() {
    for (bool going = true; going;) {
      std::optional<Item> item;
      std::exception_ptr failure;
      try {
        item = produce_();
      } catch (...) {
        failure = std::current_exception();
      }
      std::unique_lock lock(mutex_);
      failure_ = std::move(failure);
      ended_ = !item;
      if (item) ready_.push_back(std::move(*item));
      changed_.notify_all();
      changed_.wait(lock, [&] { return closing_ || ended_ || ready_.size() < depth_; });
      going = !closing_ && !ended_;
    }
  }

  std::size_t depth_;
  std::function<std::optional<Item>()> produce_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> ready_;
  std::exception_ptr failure_;
  bool ended_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace ncdseq
