#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "backend/backend.h"

// A device for tests. It computes the block with plain loops, rounding after every step as the least careful
// correct kernel would; it reports made-up times; and it can be told to go wrong.
namespace ffnbench::fake {

enum class Fault {
  none,
  no_work,
  no_bias,
  no_last_token,
  no_last_input,   // drops the tail of the sum
  no_last_hidden,  // drops one row of the up projection
  other_gelu,
  missing_barrier,  // the down projection runs before the up projection has finished
  stale_input,      // always reads the first input
  wrong_later,      // right for the first few passes only
  unsupported,
  stopped_clock,
  refused,  // throws KernelFailure
  crash,
  crash_later,  // after the first few passes
  hang,
  garbage,
};

struct Candidate {
  double pass_us = 100;
  Fault fault = Fault::none;
};

struct Script {
  std::string id = "fake:0";
  bool software = false;
  std::optional<std::string> driver{};
  std::function<std::vector<Candidate>(const Case&)> candidates = [](const Case&) { return std::vector<Candidate>(1); };
  std::function<double(std::int64_t run)> slowdown = [](std::int64_t) { return 1.0; };
  std::function<double()> bytes_per_s = [] { return 1e12; };  // asked each time that the ceiling is measured
  std::function<void(std::size_t candidate)> on_choice = [](std::size_t) {};
  std::function<void()> on_preparing = [] {};
  std::function<void()> on_read = [] {};
  Fault fastest_probe = Fault::none;   // a fault that does not stop it gives a wrong result
  std::optional<Candidate> library{};  // the one candidate of Kernel::library
};

inline constexpr double kFlopsPerSecond = 1e13;
inline constexpr std::int64_t kWorkspaceBytes = 1000;
inline constexpr double kLaunchUs = 7;  // on the wall clock, for each submission

class FakeDevice : public Device {
 public:
  explicit FakeDevice(Script script = {}) : script_(std::move(script)) {}

  DeviceInfo info() const override;
  Offer offer(const Case& spec) const override;
  std::unique_ptr<Block> build(const Case& spec, const Operands& operands, std::int64_t weight_copies) override;
  std::vector<ProbeOffer> probes(const Case& spec, Limit limit, std::int64_t cold_bytes) override;

  // What the last block was asked to do.
  std::int64_t copies = 0;
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;  // first pass and count

 private:
  Script script_;
};

}  // namespace ffnbench::fake
