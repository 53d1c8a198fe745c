#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "plan/pass_plan.h"

// What a backend brings to a case: memory, packing, kernels and a timed submission. The executor does the rest.
namespace ffnbench {

inline constexpr std::int64_t kAlignment = 256;  // of every copy of a tensor: what cuBLASLt assumes of a matrix
inline constexpr std::uint8_t kPoison = 0xFF;    // all ones is a NaN in every format

// One allocation. Each call is complete when it returns, or at least before any later work on the device starts.
class Memory {
 public:
  virtual ~Memory() = default;
  virtual std::byte* data() const = 0;  // the address that kernels take
  virtual bool is_on_host() const { return false; }
  virtual void fill(std::uint8_t byte) = 0;

  // These lend the function host memory for that range. What `write` lends is uninitialised.
  virtual void write(std::int64_t offset, std::int64_t bytes, const std::function<void(std::byte*)>& produce) = 0;
  virtual void read(std::int64_t offset, std::int64_t bytes, const std::function<void(const std::byte*)>& consume) = 0;

  // Repeats the first `bytes` at each multiple of `stride`, until there are `count` copies.
  virtual void replicate(std::int64_t bytes, std::int64_t stride, std::int64_t count) = 0;
};

// The outputs of a packed tensor that share an allocation. Most tensors are one panel.
struct Panel {
  std::vector<Layer> layers;  // one for each of the tensor's parts
  std::int64_t first_output;
  std::int64_t outputs;
};

struct Packer {
  std::string layout;                                       // a tensor is packed again only when this changes
  std::function<std::int64_t(const Panel&, Memory&)> pack;  // writes one copy at offset 0, and returns its bytes
};

// Where the tensors lie in one pass and one slice of the batch.
class Bindings {
 public:
  virtual ~Bindings() = default;

  // Null for an absent or bypassed region. For packed weights it is the start of the panel, whichever rows it has.
  virtual std::byte* address(const Region& region, std::int64_t panel) const = 0;
  std::byte* operator[](const Region& region) const { return address(region, 0); }

  virtual std::byte* workspace(std::size_t slot) const = 0;
};

// A plan's operations, turned into kernels. A step may cover several operations.
struct Executable {
  std::vector<std::function<void(const Bindings&)>> steps{};
  std::map<std::size_t, Packer> packers{};      // by tensor
  std::vector<std::int64_t> workspace_bytes{};  // by slot. Steps take turns in the same allocations.
  std::set<std::size_t> bypassed{};             // tensors that the steps do without
  std::string description{};
  std::string arithmetic{};  // the format in which products are taken

  void need_workspace(std::size_t slot, std::int64_t bytes) {
    workspace_bytes.resize(std::max(workspace_bytes.size(), slot + 1));
    workspace_bytes[slot] = std::max(workspace_bytes[slot], bytes);
  }
};

// A backend's side of one case. Making one allocates nothing, and throws Unsupported if the case cannot run.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual std::vector<Knob> knobs() const = 0;
  virtual Constraints constraints(const Choice& choice) const = 0;

  // Upper bounds, by which the worker decides whether a case fits. The first must hold for every layout.
  virtual std::int64_t most_packed_bytes(const Tensor& weights, std::int64_t outputs) const = 0;
  virtual std::int64_t most_workspace_bytes(const PassPlan& /*plan*/, const Choice& /*choice*/) const { return 0; }

  virtual bool has_host_memory() const { return false; }  // as its Memory says
  virtual std::int64_t largest_allocation() const { return INT64_MAX; }
  virtual std::unique_ptr<Memory> allocate(std::int64_t bytes) = 0;  // uninitialised; throws std::bad_alloc

  virtual void prepare_candidates() {}                                         // as in Block
  virtual Executable compile(const PassPlan& plan, const Choice& choice) = 0;  // may throw Unsupported or KernelFailure

  // `enqueue(p)` calls the steps of pass p, and does the same for p + period.
  virtual std::unique_ptr<Work> submission(std::int64_t period, std::function<void(std::int64_t pass)> enqueue) = 0;
};

}  // namespace ffnbench
