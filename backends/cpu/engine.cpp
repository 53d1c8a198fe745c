#include "cpu/engine.h"

#include <fmt/format.h>

#include <numeric>
#include <variant>

#include "backend/host_engine.h"
#include "cpu/kernels/elementwise.h"
#include "cpu/kernels/highway/allowed_kernels.h"
#include "cpu/kernels/highway/forward_pass.h"
#include "cpu/kernels/highway/rows/row_products.h"
#include "cpu/kernels/onednn/forward_pass.h"
#include "cpu/kernels/onednn/operations.h"
#include "support/enum_name.h"

namespace ffnbench::cpu {
namespace {

class CpuEngine : public HostEngine {
 public:
  std::int64_t most_packed_bytes(const Tensor& weights, std::int64_t outputs) const override {
    constexpr std::int64_t kLargestTile = 64;  // of any layout, in either direction
    const std::int64_t columns = round_up(weights.columns, kLargestTile);
    // For each row: a bias, an offset, and its scales.
    const std::int64_t floats = 3 + (has_block_scales(weights.format) ? columns / kQuantBlockSize : 0);
    return round_up(outputs, kLargestTile) *
           (columns * bits_of(weights.format) / 8 + floats * bytes_of(NumberFormat::f32));
  }
};

std::int64_t total_workspace(const Executable& executable) {
  return std::reduce(executable.workspace_bytes.begin(), executable.workspace_bytes.end());
}

class ForwardEngine : public CpuEngine {
 public:
  // Ours come last, so that when they win, the weights are already packed for them.
  explicit ForwardEngine(const Case& spec) : spec_(spec) {
    const auto ours = spec.kernel == Kernel::library ? std::vector<HighwayOptions>() : highway_options(spec);
    for (const LibraryOptions& options : library_options(spec, !ours.empty())) candidates_.emplace_back(options);
    candidates_.insert(candidates_.end(), ours.begin(), ours.end());
    if (candidates_.empty()) {
      throw Unsupported(fmt::format("oneDNN has no optimised kernel for {} weights with these instructions",
                                    name_of(spec.precision)));
    }
  }

  std::vector<Knob> knobs() const override {
    Knob knob{"kernels", {}};
    for (const auto& candidate : candidates_)
      knob.options.push_back(std::visit([](const auto& options) { return describe(options); }, candidate));
    return {knob};
  }

  Constraints constraints(const Choice& choice) const override {
    return std::visit([&](const auto& options) { return constraints_for(spec_, options); }, candidate(choice));
  }

  std::int64_t most_workspace_bytes(const PassPlan& plan, const Choice& choice) const override {
    const auto* ours = std::get_if<HighwayOptions>(&candidate(choice));
    return ours != nullptr ? total_workspace(compile_forward(spec_, plan, *ours)) : most_library_scratch(spec_);
  }

  Executable compile(const PassPlan& plan, const Choice& choice) override {
    return std::visit([&](const auto& options) { return compile_forward(spec_, plan, options); }, candidate(choice));
  }

 private:
  using Candidate = std::variant<LibraryOptions, HighwayOptions>;

  const Candidate& candidate(const Choice& choice) const { return candidates_.at(choice.at(0)); }

  Case spec_;
  std::vector<Candidate> candidates_;
};

// The products are ours or oneDNN's, on weights as they lie. What comes between them is always ours.
class TrainingEngine : public CpuEngine {
 public:
  explicit TrainingEngine(const Case& spec) : spec_(spec) {
    const NumberFormat stored = traits_of(spec.precision).storage;
    constraints_.fusion = spec.kernel == Kernel::unfused ? Fusion::none : Fusion::one_product;
    if (spec.kernel != Kernel::library) {
      products_.emplace_back(kOurs);
      constraints_.width_multiple = kQuantBlockSize;  // our kernels have no code for the ragged end of a row
      constraints_.staggers_rows = true;              // which makes going down columns up to 1.5 times as fast
    } else if (!has_arithmetic(stored)) {
      constraints_.working_format = NumberFormat::f32;
    }
    // oneDNN cannot beat ours where each pass would first have to convert everything.
    if (spec.kernel == Kernel::library || has_arithmetic(stored)) products_.emplace_back("oneDNN");
    format_ = constraints_.working_format.value_or(stored);
    kernels_ = training_kernels(format_);
  }

  std::vector<Knob> knobs() const override { return {{"products", products_}}; }
  Constraints constraints(const Choice& /*choice*/) const override { return constraints_; }

  std::int64_t most_workspace_bytes(const PassPlan& plan, const Choice& choice) const override {
    return products_.at(choice.at(0)) == kOurs ? total_workspace(lower(plan, true)) : most_library_scratch(spec_);
  }

  Executable compile(const PassPlan& plan, const Choice& choice) override {
    return lower(plan, products_.at(choice.at(0)) == kOurs);
  }

 private:
  static constexpr const char* kOurs = "Highway";

  Executable lower(const PassPlan& plan, bool ours) const {
    Executable executable{.arithmetic = std::string(ours ? kernels_.arithmetic : name_of(format_))};
    std::string library;
    for (std::size_t i = 0; i < plan.ops.size(); ++i) {
      if (const auto* product = plan.op_at<Matmul>(i)) {
        if (ours) {
          i += add_row_product(executable, spec_, *product, plan.op_at<Matmul>(i + 1)) ? 1 : 0;
        } else if (const std::string kernel = add_plain_matmul(executable, *product); library.empty()) {
          library = fmt::format("oneDNN {}; ", kernel);
        }
      } else if (const auto* forward = plan.op_at<Elementwise>(i)) {
        add_elementwise(executable, *forward, kernels_);
      } else if (const auto* backward = plan.op_at<ElementwiseGradient>(i)) {
        add_elementwise(executable, *backward, kernels_);
      } else {
        std::vector conversions = {std::get<Convert>(plan.ops[i])};
        while (plan.op_at<Convert>(i + 1) != nullptr) conversions.push_back(*plan.op_at<Convert>(++i));
        add_conversions(executable, conversions);
      }
    }
    executable.description =
        fmt::format("{}Highway {} {}", library, kernels_.target, spec_.kernel == Kernel::unfused ? "unfused" : "fused");
    return executable;
  }

  Case spec_;
  Constraints constraints_;
  std::vector<std::string> products_;
  NumberFormat format_;
  Kernels kernels_{};
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Case& spec) {
  if (spec.pass == Pass::train) return std::make_unique<TrainingEngine>(spec);
  return std::make_unique<ForwardEngine>(spec);
}

}  // namespace ffnbench::cpu
