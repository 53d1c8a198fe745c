#include "cpu/highway/strip_block.h"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <optional>

#include "cpu/allowed_kernels.h"
#include "cpu/highway/strip_tasks.h"
#include "cpu/shared_work.h"
#include "ffn/cost.h"
#include "support/integers.h"

// Every function here that shares out work is called by all threads of the block's parallel region.
namespace ffnbench::cpu {
namespace {

constexpr std::int64_t kPreparedAtOnce = 512;  // outputs, in whole runs

class StripBlock : public Implementation {
 public:
  StripBlock(const Case& spec, const StripOptions& options, BlockWeights& weights, Matrix& y)
      : options_(options),
        activation_(spec.block.activation),
        up_(weights.up, kernels()),
        down_(weights.down, kernels()),
        prepares_by_run_(options.fused && !has_row_scales(traits_of(spec.precision).weights)),
        x_buffer_(spec.batch * Records::bytes_per_token(kernels(), spec.d)),
        hidden_buffer_(spec.batch * Records::bytes_per_token(kernels(), spec.hidden)),
        x_records_(kernels(), kernels().tile_tokens, spec.batch, spec.d, x_buffer_.data()),
        hidden_records_(kernels(), kernels().tile_tokens, spec.batch, spec.hidden, hidden_buffer_.data()),
        activated_gate_(y.format(), spec.block.gated && !options.fused ? spec.batch : 0, spec.hidden),
        hidden_(y.format(), spec.batch, spec.hidden),
        y_(&y),
        sums_per_thread_(std::min(spec.batch, kMostBandTokens) * 2 * kernels().strip_rows),
        sums_(omp_get_max_threads() * sums_per_thread_ * bytes_of(NumberFormat::f32)) {
    if (spec.block.gated) gate_.emplace(weights.gate, kernels());
  }

  void run(std::int64_t pass, const Matrix& x) override {
#pragma omp parallel
    {
      x_records_.prepare(x.data(), x.row_bytes());
      if (options_.fused) {
        project(pass, {&x_records_, gate_ ? &*gate_ : nullptr, &up_, activation_, &hidden_,
                       prepares_by_run_ ? &hidden_records_ : nullptr});
      } else {
        run_unfused(pass);
      }
#pragma omp barrier
      if (!prepares_by_run_) hidden_records_.prepare(hidden_.data(), hidden_.row_bytes());
      project(pass, {&hidden_records_, nullptr, &down_, Activation::identity, y_});
    }
  }

  std::string description() const override { return describe(options_); }
  std::string arithmetic() const override { return std::string(kernels().arithmetic); }

  std::vector<Buffer> buffers() override {
    std::vector<Buffer> all;
    for (Matrix* matrix : {&activated_gate_, &hidden_}) all.push_back({matrix->data(), matrix->bytes(), true});
    for (const HostBuffer* each : {&x_buffer_, &hidden_buffer_, &sums_}) all.push_back({each->data(), each->size()});
    return all;
  }

 private:
  const Kernels& kernels() const { return options_.kernels; }

  void run_unfused(std::int64_t pass) {
    Matrix& activated = gate_ ? activated_gate_ : hidden_;
    project(pass, {&x_records_, nullptr, gate_ ? &*gate_ : &up_, Activation::identity, &activated});
#pragma omp barrier
    if (activation_ != Activation::identity) elementwise(nullptr, activated);
    if (!gate_) return;
    project(pass, {&x_records_, nullptr, &up_, Activation::identity, &hidden_});
#pragma omp barrier
    elementwise(&activated_gate_, hidden_);
  }

  void elementwise(const Matrix* gate, Matrix& values) const {
#pragma omp for schedule(static) nowait
    for (std::int64_t token = 0; token < values.rows(); ++token) {
      std::byte* own = values.row(token);
      kernels().activate(
          gate != nullptr ? Activating{Activation::identity, activation_, gate->row(token), own, own, values.columns()}
                          : Activating{activation_, activation_, own, nullptr, own, values.columns()});
    }
  }

  void project(std::int64_t pass, const Product& product) {
    const Tasks tasks(product, kernels(), omp_get_num_threads());
    float* sums = reinterpret_cast<float*>(sums_.data()) + omp_get_thread_num() * sums_per_thread_;
    work_.share_out(tasks.units(), [&](Range units) {
      const std::int64_t first = tasks.first_of(units.first);
      const std::int64_t end = tasks.first_of(units.end);
      std::int64_t unprepared = tasks[first].outputs.first;
      for (std::int64_t index = first; index < end; ++index) {
        const Task task = tasks[index];
        multiply(pass, *product.in, task, tasks[std::min(index + 1, tasks.size() - 1)], sums);
        finish(pass, product, task, sums);
        const Range made{unprepared, task.outputs.end};
        const bool ends_band = made.end == product.out->columns();
        if (product.out_records != nullptr && (made.size() == kPreparedAtOnce || ends_band || index + 1 == end)) {
          prepare(product, task, made);
          unprepared = ends_band ? 0 : made.end;
        }
      }
    });
  }

  static void prepare(const Product& product, const Task& task, Range outputs) {
    const Matrix& out = *product.out;
    for (std::int64_t tile = task.tiles.first; tile < task.tiles.end; ++tile) {
      product.out_records->prepare(out.data() + outputs.first * bytes_of(out.format()), out.row_bytes(), tile,
                                   {0, out.rows()}, outputs);
    }
  }

  // The tiles share the fetching of the next chunk, so that memory stays busy all the while that they multiply.
  void multiply(std::int64_t pass, const Records& in, const Task& task, const Task& next, float* sums) const {
    const std::int64_t runs = task.layers[0]->runs();
    const std::int64_t run_bytes = task.layers[0]->run_bytes();
    const std::int64_t chunk_runs = ceil_div(runs, ceil_div(runs * run_bytes, options_.chunk_bytes));
    const std::int64_t pace = ceil_div(kFullPace, task.tiles.size());
    const auto start_of = [&](const Task& of, int i) { return of.layers[i]->strip(pass, of.strips[i]); };
    const std::byte* own[] = {start_of(task, 0), start_of(task, 1)};
    const std::byte* following[] = {start_of(next, 0), start_of(next, 1)};
    const std::int64_t band_start = in.first_token(task.tiles.first);
    for (std::int64_t run = 0; run < runs; run += chunk_runs) {
      const std::int64_t count = std::min(chunk_runs, runs - run);
      const std::int64_t share = count * run_bytes * pace / kFullPace;
      const bool is_last = run + count == runs;
      const std::byte* const* ahead = is_last ? following : own;
      std::int64_t fetch_at = is_last ? 0 : (run + count) * run_bytes;
      const std::int64_t last_fetch_at = std::min(fetch_at + count * run_bytes, runs * run_bytes) - share;
      for (std::int64_t tile = task.tiles.first, token = band_start; tile < task.tiles.end; ++tile) {
        const std::int64_t tokens = in.first_token(tile + 1) - token;
        fetch_at = std::min(fetch_at, last_fetch_at);
        kernels().multiply[tokens - 1]({{own[0] + run * run_bytes, own[1] + run * run_bytes},
                                        in.records(token) + run * tokens * kernels().record_bytes,
                                        count,
                                        sums + (token - band_start) * 2 * kernels().strip_rows,
                                        run > 0,
                                        {ahead[0] + fetch_at, ahead[1] + fetch_at},
                                        pace});
        fetch_at += share;
        token += tokens;
      }
    }
  }

  void finish(std::int64_t pass, const Product& product, const Task& task, const float* sums) const {
    const std::int64_t token = product.in->first_token(task.tiles.first);
    Matrix& out = *product.out;
    const auto& [first, second] = task.layers;
    kernels().finish({.sums = sums,
                      .tokens = product.in->first_token(task.tiles.end) - token,
                      .token_scales = product.in->scales() + token,
                      .row_scales = {first->row_scales(pass, task.strips[0]), second->row_scales(pass, task.strips[1])},
                      .bias = {first->bias(pass, task.strips[0]), second->bias(pass, task.strips[1])},
                      .activation = product.activation,
                      .gated = product.gate != nullptr,
                      .out = out.row(token) + task.outputs.first * bytes_of(out.format()),
                      .stride = out.row_bytes(),
                      .outputs = task.outputs.size()});
  }

  StripOptions options_;
  Activation activation_;
  std::optional<Strips> gate_;
  Strips up_;
  Strips down_;
  bool prepares_by_run_;
  HostBuffer x_buffer_;
  HostBuffer hidden_buffer_;
  Records x_records_;
  Records hidden_records_;
  Matrix activated_gate_;  // only if unfused
  Matrix hidden_;
  Matrix* y_;
  std::int64_t sums_per_thread_;
  HostBuffer sums_;
  SharedWork work_;
};

}  // namespace

std::vector<StripOptions> strip_options(const Case& spec) {
  const std::optional<Kernels> kernels = allowed_kernels(traits_of(spec.precision).weights);
  if (!kernels) return {};
  const bool fused = spec.kernel != Kernel::unfused;
  // Few tokens like their weights in the first-level cache. Many would rather not load and store their sums so often.
  const std::int64_t small = spec.batch <= 2 * std::int64_t{kernels->tile_tokens} ? 4 * kKiB : 16 * kKiB;
  return {{*kernels, fused, 64 * kKiB}, {*kernels, fused, small}};
}

std::string describe(const StripOptions& options) {
  return fmt::format("Highway {} {}, {} KiB chunks", options.kernels.target, options.fused ? "fused" : "unfused",
                     options.chunk_bytes / kKiB);
}

std::int64_t bytes_per_token(const Case& spec, const StripOptions& options) {
  return Records::bytes_per_token(options.kernels, spec.d) + Records::bytes_per_token(options.kernels, spec.hidden) +
         (options.fused ? 1 : up_matrices(spec)) * spec.hidden * bytes_of(traits_of(spec.precision).storage);
}

std::unique_ptr<Implementation> implement(const Case& spec, const StripOptions& options, BlockWeights& weights,
                                          Matrix& y) {
  return std::make_unique<StripBlock>(spec, options, weights, y);
}

}  // namespace ffnbench::cpu
