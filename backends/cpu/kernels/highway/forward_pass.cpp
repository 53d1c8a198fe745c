#include "cpu/kernels/highway/forward_pass.h"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <optional>

#include "cpu/kernels/highway/allowed_kernels.h"
#include "cpu/kernels/highway/tasks.h"
#include "cpu/kernels/shared_work.h"
#include "cpu/packing/micro_panels.h"
#include "cpu/packing/packed_activations.h"

// Every function here that shares out work is called by all threads of the pass's parallel region.
namespace ffnbench::cpu {
namespace {

constexpr std::int64_t kPackedAtOnce = 512;  // outputs, in whole quantisation blocks
constexpr std::size_t kSumsSlot = 0;         // of the workspace. Each tensor that is packed takes a further one.

// A Matmul, with what has been decided for it.
struct Product {
  Matmul op;
  Kernels kernels;
  MicroPanels layout;
  std::size_t slot;           // of its packed activations
  bool packs_input = true;    // unless an earlier product has
  bool packs_output = false;  // for the next product, while each part is still in the cache of the core that made it
};

// Where a product's operands lie in this pass. Without a gate, both micro-panels of a pair come from the same weights.
struct Placement {
  const std::byte* weights[2];
  PackedActivations in;
  std::byte* out;
};

class ForwardPass {
 public:
  ForwardPass(const Case& spec, const PassPlan& plan, const HighwayOptions& options, Executable& executable)
      : chunk_bytes_(options.chunk_bytes) {
    for (const Op& any : plan.ops) {
      if (const auto* op = std::get_if<Matmul>(&any)) {
        add(*op, spec.bias, options.fused, executable);
      } else {
        steps_.emplace_back(std::get<Elementwise>(any));
      }
    }
    sums_per_thread_ = std::min(plan.tokens, kMostBandTokens) * 2 * first().kernels.panel_rows;
    executable.need_workspace(
        kSumsSlot, spec.threads.value_or(omp_get_max_threads()) * sums_per_thread_ * bytes_of(NumberFormat::f32));
    executable.arithmetic = first().kernels.arithmetic;
  }

  void run(const Bindings& at) {
#pragma omp parallel
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (i > 0 && waits(i)) {
#pragma omp barrier
      }
      if (const auto* product = std::get_if<Product>(&steps_[i])) {
        project(at, *product, product->packs_output ? &std::get<Product>(steps_[i + 1]) : nullptr);
      } else {
        apply(at, std::get<Elementwise>(steps_[i]));
      }
    }
  }

 private:
  const Product& first() const { return std::get<Product>(steps_.front()); }

  // Unfused, the up product does not touch the gate that is being activated, and may start beside that.
  bool waits(std::size_t step) const {
    const auto* before = std::get_if<Elementwise>(&steps_[step - 1]);
    const auto* product = std::get_if<Product>(&steps_[step]);
    return before == nullptr || product == nullptr || before->out.tensor == product->op.left.tensor ||
           before->out.tensor == product->op.out.tensor;
  }

  void add(const Matmul& op, bool has_bias, bool fused, Executable& executable) {
    const Kernels kernels = allowed_kernels(op.right.format).value_or(Kernels());
    Product product{op, kernels, MicroPanels(op.right, has_bias, kernels), kSumsSlot + 1};
    if (!steps_.empty()) {
      const bool reads_x = op.left.tensor == first().op.left.tensor;
      product.slot += reads_x ? 0 : 1;
      // A scale for each token has to wait for the token's last output.
      auto* producer = fused && !has_row_scales(op.right.format) ? std::get_if<Product>(&steps_.back()) : nullptr;
      if (producer != nullptr) producer->packs_output = true;
      product.packs_input = !reads_x && producer == nullptr;
    }
    tile_tokens_ = std::min<std::int64_t>(tile_tokens_, kernels.tile_tokens);
    executable.need_workspace(product.slot,
                              op.left.rows * PackedActivations::bytes_per_token(kernels, op.left.columns));
    for (const Region& weights : {op.gate, op.right}) {
      if (weights) executable.packers[weights.tensor] = product.layout.packer();
    }
    steps_.emplace_back(std::move(product));
  }

  PackedActivations input_of(const Bindings& at, const Product& product) const {
    return {product.kernels, tile_tokens_, product.op.left.rows, product.op.left.columns, at.workspace(product.slot)};
  }

  void apply(const Bindings& at, const Elementwise& op) const {
    const std::array starts = {at[op.in], at[op.value], at[op.out]};
#pragma omp for schedule(static) nowait
    for (std::int64_t token = 0; token < op.in.rows; ++token) {
      const std::int64_t row = token * op.in.stride_bytes();
      first().kernels.activate({op.activation, op.gate, starts[0] + row, op.value ? starts[1] + row : nullptr,
                                starts[2] + row, op.in.columns});
    }
  }

  void project(const Bindings& at, const Product& product, const Product* consumer) {
    const Matmul& op = product.op;
    const std::byte* up = at[op.right];
    const Placement operands{{op.gate ? at[op.gate] : up, up}, input_of(at, product), at[op.out]};
    if (product.packs_input) operands.in.pack_tokens(at[op.left], op.left.stride_bytes());
    const auto packed_out = consumer != nullptr ? std::optional(input_of(at, *consumer)) : std::nullopt;
    const Tasks tasks({op.out.columns, product.kernels.panel_rows, static_cast<bool>(op.gate), product.packs_output,
                       operands.in.tiles(), tile_tokens_},
                      omp_get_num_threads());
    float* sums = reinterpret_cast<float*>(at.workspace(kSumsSlot)) + omp_get_thread_num() * sums_per_thread_;
    work_.share_out(tasks.units(), [&](Range units) {
      const std::int64_t begin = tasks.first_of(units.first);
      const std::int64_t end = tasks.first_of(units.end);
      std::int64_t unpacked = tasks[begin].outputs.first;
      for (std::int64_t index = begin; index < end; ++index) {
        const Task task = tasks[index];
        multiply(product, operands, task, tasks[std::min(index + 1, tasks.size() - 1)], sums);
        apply_epilogue(product, operands, task, sums);
        const Range made{unpacked, task.outputs.end};
        const bool ends_band = made.end == op.out.columns;
        if (!packed_out || (made.size() < kPackedAtOnce && !ends_band && index + 1 < end)) continue;
        for (std::int64_t tile = task.tiles.first; tile < task.tiles.end; ++tile) {
          packed_out->pack_tokens(operands.out + made.first * element_bytes(op.out.format), op.out.stride_bytes(), tile,
                                  {0, op.out.rows}, made);
        }
        unpacked = ends_band ? 0 : made.end;
      }
    });
  }

  // Each tile prefetches its share of the next chunk, so that memory stays busy all the while that they multiply.
  void multiply(const Product& product, const Placement& operands, const Task& task, const Task& next,
                float* sums) const {
    const Kernels& kernels = product.kernels;
    const PackedActivations& in = operands.in;
    const std::int64_t blocks = product.layout.blocks();
    const std::int64_t block_bytes = product.layout.block_bytes();
    const std::int64_t chunk_blocks = ceil_div(blocks, ceil_div(blocks * block_bytes, chunk_bytes_));
    const std::int64_t pace = ceil_div(kFullPace, task.tiles.size());
    const auto start_of = [&](const Task& of, int i) {
      return product.layout.panel(operands.weights[i], of.panels[i]);
    };
    const std::byte* own[] = {start_of(task, 0), start_of(task, 1)};
    const std::byte* following[] = {start_of(next, 0), start_of(next, 1)};
    const std::int64_t band_start = in.first_token(task.tiles.first);
    for (std::int64_t block = 0; block < blocks; block += chunk_blocks) {
      const std::int64_t count = std::min(chunk_blocks, blocks - block);
      const std::int64_t share = count * block_bytes * pace / kFullPace;
      const bool is_last = block + count == blocks;
      const std::byte* const* ahead = is_last ? following : own;
      std::int64_t fetch_at = is_last ? 0 : (block + count) * block_bytes;
      const std::int64_t last_fetch_at = std::min(fetch_at + count * block_bytes, blocks * block_bytes) - share;
      for (std::int64_t tile = task.tiles.first, token = band_start; tile < task.tiles.end; ++tile) {
        const std::int64_t tokens = in.first_token(tile + 1) - token;
        fetch_at = std::min(fetch_at, last_fetch_at);
        kernels.multiply[tokens - 1]({{own[0] + block * block_bytes, own[1] + block * block_bytes},
                                      in.packed(token) + block * tokens * kernels.packed_block_bytes,
                                      count,
                                      sums + (token - band_start) * 2 * kernels.panel_rows,
                                      block > 0,
                                      {ahead[0] + fetch_at, ahead[1] + fetch_at},
                                      pace});
        fetch_at += share;
        token += tokens;
      }
    }
  }

  static void apply_epilogue(const Product& product, const Placement& operands, const Task& task, const float* sums) {
    const std::int64_t token = operands.in.first_token(task.tiles.first);
    const MicroPanels& layout = product.layout;
    const Region& out = product.op.out;
    const auto& [first, second] = operands.weights;
    product.kernels.epilogue(
        {.sums = sums,
         .tokens = operands.in.first_token(task.tiles.end) - token,
         .token_scales = operands.in.scales() + token,
         .row_scales = {layout.row_scales(first, task.panels[0]), layout.row_scales(second, task.panels[1])},
         .bias = {layout.bias(first, task.panels[0]), layout.bias(second, task.panels[1])},
         .activation = product.op.activation,
         .gated = static_cast<bool>(product.op.gate),
         .out = operands.out + (token * out.stride + task.outputs.first) * element_bytes(out.format),
         .stride = out.stride_bytes(),
         .outputs = task.outputs.size()});
  }

  std::int64_t chunk_bytes_;
  std::int64_t tile_tokens_ = Kernels::kMostTokens;  // the same in all products, since one packs for the next
  std::int64_t sums_per_thread_;
  std::vector<std::variant<Product, Elementwise>> steps_;
  SharedWork work_;
};

}  // namespace

std::vector<HighwayOptions> highway_options(const Case& spec) {
  const std::optional<Kernels> kernels = allowed_kernels(spec.precision);
  if (!kernels) return {};
  const bool fused = spec.kernel != Kernel::unfused;
  // A few tokens want their weights in the first-level cache. For many, larger chunks save loading and storing sums.
  const std::int64_t small = spec.batch <= 2 * std::int64_t{kernels->tile_tokens} ? 4 * kKiB : 16 * kKiB;
  return {{kernels->target, fused, 64 * kKiB}, {kernels->target, fused, small}};
}

std::string describe(const HighwayOptions& options) {
  return fmt::format("Highway {} {}, {} KiB chunks", options.target, options.fused ? "fused" : "unfused",
                     options.chunk_bytes / kKiB);
}

Constraints constraints_for(const Case& /*spec*/, const HighwayOptions& options) {
  return {.fusion = options.fused ? Fusion::whole : Fusion::none};
}

Executable compile_forward(const Case& spec, const PassPlan& plan, const HighwayOptions& options) {
  Executable executable{.description = describe(options)};
  const auto pass = std::make_shared<ForwardPass>(spec, plan, options, executable);
  executable.steps.emplace_back([pass](const Bindings& at) { pass->run(at); });
  return executable;
}

}  // namespace ffnbench::cpu
