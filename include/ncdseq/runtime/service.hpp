#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "ncdseq/support/bytes.hpp"

namespace ncdseq::runtime {

/// What rank 0 hands to a rank at one time. The rank's threads share its slices.
class Task {
 public:
  virtual ~Task() = default;
  [[nodiscard]] virtual std::size_t slices() const = 0;
  virtual void run(std::size_t slice, std::size_t thread) = 0;
  /// Called once, after the last slice.
  virtual Bytes result() = 0;
};

/// One rank's side of a job.
class Service {
 public:
  virtual ~Service() = default;
  virtual std::unique_ptr<Task> open(Bytes request) = 0;
};

/// A service whose tasks take one thread each.
class SerialService : public Service {
 public:
  std::unique_ptr<Task> open(Bytes request) final;

 protected:
  /// Threads call it at the same time. `thread` is at most their number, which stands for the one that runs errands.
  virtual Bytes run(std::string_view request, std::size_t thread) = 0;
};

/// The kinds of job that ranks can do, by name. Each makes its service from the job's description.
using Services =
    std::map<std::string, std::function<std::unique_ptr<Service>(std::string_view job, std::size_t threads)>>;

using Work = std::function<Bytes(std::string_view job, std::string_view request)>;

/// A service whose tasks are one call of `work` each.
Services::mapped_type simple_service(const Work& work);

}  // namespace ncdseq::runtime
