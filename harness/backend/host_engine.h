#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "backend/engine.h"

namespace ffnbench {

// Calls `pass` for each pass in turn, on the host's clock.
std::unique_ptr<Work> host_work(std::function<void(std::int64_t pass)> pass);

// Memory and submission for a device whose kernels are functions that the host calls.
class HostEngine : public Engine {
 public:
  bool has_host_memory() const override { return true; }
  std::unique_ptr<Memory> allocate(std::int64_t bytes) override;

  std::unique_ptr<Work> submission(std::int64_t /*period*/, std::function<void(std::int64_t pass)> enqueue) override {
    return host_work(std::move(enqueue));
  }
};

}  // namespace ffnbench
