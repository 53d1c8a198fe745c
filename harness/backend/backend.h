#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "operands/gradients.h"
#include "operands/operands.h"
#include "plan/unsupported.h"
#include "spec/case.h"
#include "spec/device_info.h"
#include "spec/warning.h"

// All that a backend implements. It runs what it is told and reports how long that took; choosing, verifying and
// statistics are the worker's.
namespace ffnbench {

struct Timing {
  double device_seconds = 0;  // by the device's own clock
  double wall_seconds = 0;    // from submission to completion
};

// Anything that can be timed: a block, or a probe that finds a ceiling.
class Work {
 public:
  virtual ~Work() = default;

  // Runs passes first, first + 1, … back to back, each starting only when the one before has finished.
  // Pass p reads input p % kInputCount and weight copy p % copies.
  virtual Timing run(std::int64_t first, std::int64_t count) = 0;
};

// A decision that the worker makes by measurement, such as the kernel for one projection.
struct Knob {
  std::string name;
  std::vector<std::string> options;  // the likeliest winner first
};
using Choice = std::vector<std::size_t>;  // an option for each knob

struct BlockInfo {
  std::string implementation;
  std::string arithmetic;  // the format in which products are taken
  // As allocated, for one copy of the weights and one input. The weights' gradients are workspace.
  std::int64_t weight_bytes = 0;
  std::int64_t activation_bytes = 0;
  std::int64_t workspace_bytes = 0;
};

// One case, set up on one device. backend/executor.h makes one from a backend's Engine.
class Block : public Work {
 public:
  // May compile all candidates ahead of tuning. The worker leaves it out once any of them has failed.
  virtual void prepare_candidates() {}

  virtual void choose(const Choice& choice) = 0;  // comes before those below; may throw Unsupported or KernelFailure
  virtual void poison() = 0;                      // fills every buffer that a pass writes with NaN
  virtual Matrix read() = 0;                      // y of the last pass
  virtual Gradients gradients() { return {}; }    // of the last training pass; valid until the next call of any kind
  virtual BlockInfo info() const = 0;

  // For tests that cold passes are cold: fills one copy of one of the tensors of weights with NaN, until the next
  // `choose`. False if there is no such tensor.
  virtual bool spoil_weights(std::size_t /*which*/, std::int64_t /*copy*/) { return false; }
};

// How long a device must work before its clocks have settled.
struct WarmUp {
  double seconds = 0.01;
  double seconds_after_pause = 0.01;  // of a second or more
};

// Short bursts run faster than the power limit lets a GPU keep up, and after a pause its clock starts low.
inline constexpr WarmUp kGpuWarmUp{0.25, 1.0};

// A GPU may be driving a display.
inline constexpr double kLongestSubmissionSeconds = 0.1;

// What running a case would take. Making one allocates nothing for the case.
struct Offer {
  std::vector<Knob> knobs{};
  std::int64_t bytes_per_copy = 0;               // of the weights, and in training their gradients; at most
  std::int64_t other_bytes = 0;                  // at most
  std::int64_t host_bytes = 0;                   // that the block keeps on the host as well
  std::optional<std::int64_t> own_free_bytes{};  // if the device has a limit of its own
  bool shares_host_memory = true;
  std::optional<std::int64_t> cache_bytes{};  // the sum of the last-level caches that the case would use
  WarmUp warm_up{};
  bool has_ceilings = true;  // false where the clock is a pretence, so that no rate is ever given for it
};

// Work of a known size that runs at one of the device's limits.
struct Probe {
  std::unique_ptr<Work> work;
  double amount_per_pass = 0;  // bytes or FLOPs
  // Whether the last pass left a result that takes all of that work to get. It then spoils the result, so that the
  // next call judges only later passes.
  std::function<bool()> verify{};
};

// Each probe is made on its own, so that one that fails to compile costs no other.
struct ProbeOffer {
  std::string name;  // for warnings
  std::function<Probe()> make;
};

// Lives while a case is timed, and then says what disturbed it: throttling, other processes.
class Monitor {
 public:
  virtual ~Monitor() = default;
  virtual std::vector<Warning> warnings() { return {}; }
};

// A candidate failed to compile or launch, and left the device fit for the others. Any other exception ends the worker.
class KernelFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// In every case passed here, `threads` is set exactly if the device has default_threads. A failed allocation
// throws std::bad_alloc.
class Device {
 public:
  virtual ~Device() = default;
  virtual DeviceInfo info() const = 0;
  virtual Offer offer(const Case& spec) const = 0;  // may throw Unsupported
  virtual std::unique_ptr<Block> build(const Case& spec, const Operands& operands, std::int64_t weight_copies) = 0;
  virtual std::unique_ptr<Monitor> monitor(const Case& /*spec*/) { return std::make_unique<Monitor>(); }

  // For the precision and threads of `spec`. A memory probe's passes rotate through `cold_bytes` of memory.
  virtual std::vector<ProbeOffer> probes(const Case& spec, Limit limit, std::int64_t cold_bytes) = 0;
};

// Defined once in each backend. Throws, with the reason in one line, if the machine has no such device.
std::vector<std::unique_ptr<Device>> open_devices();

// Where `open_devices` leaves the reason, by id, for each device that it finds beside the others and cannot use; and
// by name, for a library that they have to do without.
inline std::map<std::string, std::string> unusable_devices;

}  // namespace ffnbench
