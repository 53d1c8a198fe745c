#include "cpu/cpu_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <variant>
#include <vector>

#include "cpu/highway/strip_block.h"
#include "cpu/host_clock.h"
#include "cpu/onednn/library_block.h"
#include "cpu/thread_pool.h"
#include "ffn/cost.h"
#include "support/enum_name.h"

namespace ffnbench::cpu {
namespace {

using Candidate = std::variant<LibraryOptions, StripOptions>;

// Ours come last, so that when they win, the weights are already packed for them.
std::vector<Candidate> candidates_for(const Case& spec) {
  const std::vector<StripOptions> ours =
      spec.kernel == Kernel::library ? std::vector<StripOptions>() : strip_options(spec);
  const std::vector<LibraryOptions> library = library_options(spec, !ours.empty());
  std::vector<Candidate> candidates(library.begin(), library.end());
  candidates.insert(candidates.end(), ours.begin(), ours.end());
  if (candidates.empty()) {
    throw Unsupported(fmt::format("oneDNN has no optimised kernel for {} weights with these instructions",
                                  name_of(traits_of(spec.precision).weights)));
  }
  return candidates;
}

class CpuBlock : public Block {
 public:
  CpuBlock(const Case& spec, const Operands& operands, std::int64_t copies)
      : spec_(spec),
        inputs_(operands.inputs),
        weights_{{operands.gate, copies}, {operands.up, copies}, {operands.down, copies}},
        y_(traits_of(spec.precision).storage, spec.batch, spec.d) {}

  void choose(const Choice& choice) override {
    chosen_.reset();  // first, so that the two never exist together
    chosen_ = std::visit([&](const auto& options) { return implement(spec_, options, weights_, y_); },
                         candidates_for(spec_).at(choice.at(0)));
  }

  Timing run(std::int64_t first, std::int64_t count) override {
    return time_passes(first, count, [this](std::int64_t pass) { chosen_->run(pass, *inputs_[pass % kInputCount]); });
  }

  void poison() override {
    parallel_fill(y_.data(), kPoison, y_.bytes());
    for (const Implementation::Buffer& buffer : chosen_->buffers()) parallel_fill(buffer.data, kPoison, buffer.bytes);
  }

  Matrix read() override { return parallel_copy(y_); }

  BlockInfo info() const override {
    BlockInfo info{
        .implementation = chosen_->description(),
        .arithmetic = chosen_->arithmetic(),
        .weight_bytes = weights_.gate.bytes_per_copy() + weights_.up.bytes_per_copy() + weights_.down.bytes_per_copy(),
        .activation_bytes = 2 * y_.bytes()};
    for (const Implementation::Buffer& buffer : chosen_->buffers()) {
      (buffer.holds_activations ? info.activation_bytes : info.workspace_bytes) += buffer.bytes;
    }
    return info;
  }

 private:
  Case spec_;
  Inputs inputs_;
  BlockWeights weights_;
  Matrix y_;
  std::unique_ptr<Implementation> chosen_;
};

}  // namespace

Offer offer_block(const Case& spec) {
  const WeightFormat format = traits_of(spec.precision).weights;
  Knob knob{"kernels", {}};
  std::int64_t buffer_bytes = 0;
  for (const Candidate& candidate : candidates_for(spec)) {
    std::visit(
        [&](const auto& options) {
          knob.options.push_back(describe(options));
          buffer_bytes = std::max(buffer_bytes, spec.batch * bytes_per_token(spec, options));
        },
        candidate);
  }
  return {.knobs = {knob},
          .bytes_per_copy = up_matrices(spec) * LayerCopies::most_bytes(format, spec.hidden, spec.d) +
                            LayerCopies::most_bytes(format, spec.d, spec.hidden),
          .other_bytes = buffer_bytes + token_bytes(spec) + spec.threads.value_or(1) * kScratchPerThread};
}

std::unique_ptr<Block> make_block(const Case& spec, const Operands& operands, std::int64_t weight_copies) {
  return std::make_unique<CpuBlock>(spec, operands, weight_copies);
}

}  // namespace ffnbench::cpu
