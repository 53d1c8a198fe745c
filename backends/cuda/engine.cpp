#include "cuda/engine.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cuda/device/graph_replay.h"
#include "cuda/kernels/operations.h"

namespace ffnbench::cuda {
namespace {

class CudaEngine : public Engine {
 public:
  CudaEngine(const Case& spec, const Card& card, std::function<const Context&()> context)
      : spec_(spec), context_(std::move(context)) {
    const bool trains = spec.pass == Pass::train;
    if (trains) {
      for (const Matmul& op : make_plan(spec, constraints_for(spec, library_fusion(spec.kernel))).matmuls())
        products_.emplace_back(op.name, library_candidates(true));
    } else {
      const auto [up, down] = block_shape(spec);
      products_ = {{"up", candidates_for(up, spec.kernel, card)}, {"down", candidates_for(down, spec.kernel, card)}};
    }
    if (!card.has_library && (trains || products_.front().second.empty() || products_.back().second.empty()))
      throw Unsupported("this case needs cuBLASLt, which is missing; `ffnbench devices` says how to get it");
  }

  std::vector<Knob> knobs() const override {
    std::vector<Knob> knobs;
    for (const auto& [name, candidates] : products_) {
      Knob& knob = knobs.emplace_back(Knob{name, {}});
      for (const Candidate& candidate : candidates) knob.options.push_back(describe(candidate));
    }
    return knobs;
  }

  Constraints constraints(const Choice& choice) const override {
    if (spec_.pass == Pass::train) return constraints_for(spec_, library_fusion(spec_.kernel));
    const auto* library = std::get_if<LibraryKernel>(&products_.front().second.at(choice.at(0)));
    if (library != nullptr && !library->fused) return constraints_for(spec_, Fusion::none);
    const bool has_epilogue =
        library == nullptr || (!spec_.block.gated && library_can_apply(spec_.block.activation, spec_.precision));
    return constraints_for(spec_, has_epilogue ? Fusion::whole : Fusion::one_product);
  }

  std::int64_t most_packed_bytes(const Tensor& weights, std::int64_t /*outputs*/) const override {
    return shape_of(weights, spec_.bias).packed_bytes(number_format(weights.format));
  }

  std::int64_t most_workspace_bytes(const PassPlan& plan, const Choice& /*choice*/) const override {
    return most_workspace_for(plan);
  }

  std::unique_ptr<Memory> allocate(std::int64_t bytes) override {
    return device_memory(bytes, context_().stream.get());
  }

  Executable compile(const PassPlan& plan, const Choice& choice) override {
    std::map<std::string, Candidate> chosen;
    std::vector<std::string> picks;
    for (const auto& [name, candidates] : products_) {
      const std::size_t option = choice.at(picks.size());
      const Candidate& candidate = chosen[name] = candidates.at(option);
      const bool unpacks =
          unpacks_first(format_of(spec_, name == "down" ? Projection::down : Projection::up), candidate);
      picks.push_back(spec_.pass == Pass::train
                          ? fmt::format("{} #{}", name, option + 1)
                          : fmt::format("{}: {}{}", name, unpacks ? "unpacked, " : "", describe(candidate)));
    }
    chosen.try_emplace("gate", chosen.at("up"));
    Executable executable = lower(context_(), spec_, plan, chosen);
    executable.description =
        spec_.pass == Pass::train
            ? fmt::format("cuBLASLt{}: {}", spec_.kernel == Kernel::unfused ? " unfused" : "", fmt::join(picks, ", "))
            : fmt::to_string(fmt::join(picks, "; "));
    return executable;
  }

  std::unique_ptr<Work> submission(std::int64_t period, std::function<void(std::int64_t)> enqueue) override {
    return std::make_unique<GraphReplay>(context_(), period, std::move(enqueue));
  }

 private:
  static Fusion library_fusion(Kernel kernel) { return kernel == Kernel::unfused ? Fusion::none : Fusion::one_product; }

  Case spec_;
  std::function<const Context&()> context_;
  std::vector<std::pair<std::string, std::vector<Candidate>>> products_;  // one for each knob
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Case& spec, const Card& card, std::function<const Context&()> context) {
  return std::make_unique<CudaEngine>(spec, card, std::move(context));
}

}  // namespace ffnbench::cuda
