#include "plan/pass_plan.h"

#include <fmt/format.h>

#include <utility>

#include "plan/unsupported.h"
#include "support/enum_name.h"
#include "support/integers.h"

namespace ffnbench {
namespace {

Region transposed(Region region) {
  region.transposed = true;
  return region;
}

Region rows_of(Region region, std::int64_t first, std::int64_t count) {
  region.first_row += first;
  region.rows = count;
  return region;
}

Region columns_of(Region region, std::int64_t first, std::int64_t count) {
  region.first_column += first;
  region.columns = count;
  return region;
}

Gradient gradient_of(Projection projection, Contents contents) {
  const bool of_bias = contents == Contents::biases;
  if (projection == Projection::gate) return of_bias ? Gradient::db_gate : Gradient::dw_gate;
  if (projection == Projection::up) return of_bias ? Gradient::db_up : Gradient::dw_up;
  return of_bias ? Gradient::db_down : Gradient::dw_down;
}

// A matrix or a bias, as it is stored and as products read it. The two differ only with a working format.
struct Parameter {
  Region stored{};
  Region working{};
};

// One product of the forward pass, as the backward pass needs to know it.
struct Linear {
  Parameter weights;
  Parameter bias;
  Region in;
  Region out;
};

// What a product takes as its tokens.
struct Operand {
  Region values;
  Region scales{};
};

class Planner {
 public:
  Planner(const Case& spec, const Constraints& constraints, std::int64_t most_tokens)
      : spec_(spec),
        constraints_(constraints),
        trains_(spec.pass == Pass::train),
        stored_(format_of(traits_of(spec.precision).storage)),
        working_(constraints.working_format ? format_of(*constraints.working_format) : stored_),
        d_(round_up(spec.d, constraints.width_multiple)),
        hidden_(round_up(spec.hidden, constraints.width_multiple)),
        slice_tokens_(trains_ ? spec.batch : std::min(spec.batch, constraints.slice_tokens)),
        plan_{.tokens = std::min(slice_tokens_, most_tokens)} {}

  PassPlan plan() && {
    const Operand x = as_operand(add_batch("x", Role::input, Contents::x), spec_.d, d_);
    const Region hidden = add_tokens("hidden", Role::activation, working_, hidden_);
    add_hidden_layer(x, hidden);
    plan_.y = add_batch("y", Role::output);
    const Region y = before_output(plan_.y);
    add_linear("down", as_operand(hidden, spec_.hidden, hidden_), {Projection::down}, y);
    convert(y, plan_.y);
    if (trains_) add_backward_pass();
    return std::move(plan_);
  }

 private:
  bool converts() const { return working_ != stored_; }

  Region add(Tensor tensor) {
    plan_.tensors.push_back(std::move(tensor));
    return whole(plan_.tensors.size() - 1);
  }

  Region whole(std::size_t index) const {
    const Tensor& tensor = plan_.tensors[index];
    return {index, tensor.role, tensor.format, 0, 0, tensor.rows, tensor.columns, tensor.stride};
  }

  // A row for each token of a slice.
  Region add_tokens(std::string name, Role role, Format format, std::int64_t columns) {
    const std::int64_t rows = round_up(slice_tokens_, constraints_.token_multiple);
    return rows_of(add({std::move(name), role, format, rows, columns}), 0, plan_.tokens);
  }

  // A row for each token of the batch. A conversion does the padding, if there is one.
  Region add_batch(std::string name, Role role, Contents contents = Contents::nothing) {
    const Region region = add_tokens(std::move(name), role, stored_, converts() ? spec_.d : d_);
    plan_.tensors.back().rows = round_up(spec_.batch, constraints_.token_multiple);
    plan_.tensors.back().contents = contents;
    return region;
  }

  void convert(const Region& in, const Region& out) {
    if (in.tensor != out.tensor) plan_.ops.emplace_back(Convert{in, out});
  }

  // The real columns alone count towards a token's scale: an activation may turn the zeros that pad them into others.
  Operand as_operand(const Region& values, std::int64_t real_columns, std::int64_t columns) {
    const std::string name = plan_.tensor_of(values).name;
    if (constraints_.quantises_tokens) {
      const Operand codes{add_tokens(name + " codes", Role::scratch, spec_.precision, columns),
                          add_tokens(name + " scales", Role::scratch, Format::f32, 1)};
      plan_.ops.emplace_back(Quantise{columns_of(values, 0, real_columns), codes.values, codes.scales});
      return codes;
    }
    if (values.format == working_) return {values};
    const Region converted = add_tokens(name + " converted", Role::scratch, working_, columns);
    convert(values, converted);
    return {converted};
  }

  // Where a product writes what becomes this output.
  Region before_output(const Region& output) {
    return converts() ? add_tokens(plan_.tensor_of(output).name + " in f32", Role::scratch, Format::f32, d_) : output;
  }

  std::int64_t outputs_of(Projection part) const { return part == Projection::down ? d_ : hidden_; }
  std::int64_t inputs_of(Projection part) const { return part == Projection::down ? hidden_ : d_; }

  static std::string name_for(const std::vector<Projection>& parts, Contents contents) {
    return fmt::format("{} {}", parts.size() > 1 ? "gate and up" : name_of(parts.front()), name_of(contents));
  }

  // The rows of these parts, in the tensor that holds them.
  Region packed_weights(const std::vector<Projection>& wanted) {
    const Projection first = wanted.front();
    const bool joins = spec_.block.gated && constraints_.joins_gate_and_up && first != Projection::down;
    const std::vector<Projection> parts = joins ? std::vector{Projection::gate, Projection::up} : wanted;
    const std::size_t index = std::ranges::find(plan_.tensors, parts, &Tensor::parts) - plan_.tensors.begin();
    if (index == plan_.tensors.size()) {
      Tensor tensor{.name = name_for(parts, Contents::packed),
                    .role = Role::weights,
                    .format = format_of(spec_, first),
                    .rows = outputs_of(first),
                    .columns = inputs_of(first),
                    .contents = Contents::packed,
                    .parts = parts};
      if (constraints_.panel_rows) tensor.piece_rows = constraints_.panel_rows(tensor);
      add(std::move(tensor));
    }
    const std::int64_t outputs = outputs_of(first);
    return rows_of(whole(index), first == parts.front() ? 0 : outputs, std::ssize(wanted) * outputs);
  }

  Parameter add_parameter(const std::vector<Projection>& parts, Contents contents) {
    constexpr std::int64_t kCollidingWidths = 1024;
    const bool is_bias = contents == Contents::biases;
    if (is_bias && !spec_.bias) return {};
    const std::int64_t outputs = std::ssize(parts) * outputs_of(parts.front());
    Tensor tensor{.name = name_for(parts, contents),
                  .role = Role::weights,
                  .format = stored_,
                  .rows = is_bias ? 1 : outputs,
                  .columns = is_bias ? outputs : inputs_of(parts.front()),
                  .contents = contents,
                  .parts = parts};
    if (!is_bias && constraints_.staggers_rows && tensor.columns % kCollidingWidths == 0)
      tensor.stride += constraints_.width_multiple;
    const Region stored = add(tensor);
    const Region working =
        converts() ? add({tensor.name + " converted", Role::scratch, working_, tensor.rows, tensor.columns}) : stored;
    convert(stored, working);
    return {stored, working};
  }

  // Returns the new operation, for the caller to give it an epilogue.
  Matmul& add_linear(std::string name, const Operand& in, const std::vector<Projection>& parts, const Region& out) {
    Matmul product{.name = std::move(name), .left = in.values, .right = {}, .out = out, .token_scales = in.scales};
    if (trains_) {
      const Linear& linear = linears_.emplace_back(
          Linear{add_parameter(parts, Contents::matrices), add_parameter(parts, Contents::biases), in.values, out});
      product.right = transposed(linear.weights.working);
      product.bias = linear.bias.working;
    } else {
      product.right = transposed(packed_weights(parts));
    }
    return std::get<Matmul>(plan_.ops.emplace_back(std::move(product)));
  }

  void add_elementwise(Activation activation, const Region& in, const Region& value, const Region& out) {
    if (activation == Activation::identity && !value && in.tensor == out.tensor) return;
    plan_.ops.emplace_back(Elementwise{activation, spec_.block.activation, in, value, out});
  }

  // The backward pass needs every value that an Elementwise read. Without one, they work in place.
  Region saved_or(std::string name, const Region& in_place) {
    return trains_ ? add_tokens(std::move(name), Role::activation, working_, hidden_) : in_place;
  }

  void add_hidden_layer(const Operand& x, const Region& hidden) {
    const Activation activation = spec_.block.activation;
    const Fusion fusion = constraints_.fusion;
    if (fusion == Fusion::whole || (fusion == Fusion::epilogues && !spec_.block.gated)) {
      const Region gate = spec_.block.gated ? transposed(packed_weights({Projection::gate})) : Region();
      Matmul& up = add_linear("up", x, {Projection::up}, hidden);
      up.activation = activation;
      up.gate = gate;
    } else if (!spec_.block.gated) {
      const Region up = saved_or("up", hidden);
      add_linear("up", x, {Projection::up}, up);
      add_elementwise(activation, up, {}, hidden);
    } else if (fusion == Fusion::one_product) {
      const Region both = add_tokens("gate and up", Role::activation, working_, 2 * hidden_);
      add_linear("up", x, {Projection::gate, Projection::up}, both);
      add_elementwise(activation, columns_of(both, 0, hidden_), columns_of(both, hidden_, hidden_), hidden);
    } else {
      add_separate_gate(x, hidden);
    }
  }

  void add_separate_gate(const Operand& x, const Region& hidden) {
    const Activation activation = spec_.block.activation;
    const Region gate = add_tokens("gate", Role::activation, working_, hidden_);
    Matmul& gate_product = add_linear("gate", x, {Projection::gate}, gate);
    if (constraints_.fusion == Fusion::epilogues) {
      gate_product.activation = activation;
      Matmul& up = add_linear("up", x, {Projection::up}, hidden);
      up.activation = activation;
      up.activated_gate = gate;
      return;
    }
    const Region activated = saved_or("activated gate", gate);
    add_elementwise(activation, gate, {}, activated);
    const Region up = saved_or("up", hidden);
    add_linear("up", x, {Projection::up}, up);
    add_elementwise(Activation::identity, activated, up, hidden);
  }

  // Each saved tensor turns into its own gradient, so the forward pass's regions also name the gradients.
  void add_backward_pass() {
    const std::vector<Op> forward = plan_.ops;
    const Region dy = as_operand(add_batch("dy", Role::input, Contents::dy), spec_.d, d_).values;
    const Region stored_dx = add_batch("dx", Role::output);
    const Region dx = before_output(stored_dx);
    const Region delta = add_tokens("delta", Role::activation, working_, hidden_);
    if (spec_.bias) {
      const std::int64_t columns = round_up(spec_.batch, constraints_.width_multiple);
      ones_ =
          columns_of(add({"ones", Role::constant, working_, 1, columns, columns, 1, Contents::ones}), 0, spec_.batch);
    }

    add_linear_gradients("delta", linears_.back(), dy, delta, false);
    Region incoming = delta;
    for (auto op = forward.rbegin(); op != forward.rend(); ++op) {
      const auto* step = std::get_if<Elementwise>(&*op);
      if (step == nullptr) continue;
      plan_.ops.emplace_back(
          ElementwiseGradient{step->activation, step->gate, step->in, step->value, std::exchange(incoming, step->in)});
    }
    for (std::size_t i = 0; i + 1 < linears_.size(); ++i)
      add_linear_gradients(i == 0 ? "dx" : "dx_up", linears_[i], linears_[i].out, dx, i > 0);
    convert(dx, stored_dx);
    plan_.gradients[Gradient::dx] = columns_of(stored_dx, 0, spec_.d);

    // Conversions move to the two ends of the pass, where one kernel can cover them all.
    std::ranges::stable_sort(plan_.ops, {}, [](const Op& op) {
      const auto* conversion = std::get_if<Convert>(&op);
      return conversion == nullptr ? 0 : conversion->out.role == Role::scratch ? -1 : 1;
    });
  }

  // The weights are read for the last time before their gradient is written, so a converted copy can turn into it.
  void add_linear_gradients(std::string name, const Linear& linear, const Region& d_out, const Region& d_in,
                            bool accumulates) {
    plan_.ops.emplace_back(Matmul{std::move(name), d_out, linear.weights.working, d_in, {}, accumulates});
    add_parameter_gradient(linear.weights, transposed(d_out), linear.in);
    if (spec_.bias) add_parameter_gradient(linear.bias, ones_, d_out);
  }

  void add_parameter_gradient(const Parameter& parameter, const Region& left, const Region& right) {
    Tensor tensor = plan_.tensor_of(parameter.stored);
    const Contents contents = std::exchange(tensor.contents, Contents::nothing);
    tensor.name += " gradient";
    tensor.role = Role::gradient;
    const Region stored = add(tensor);
    const Region out = converts() ? parameter.working : stored;
    plan_.ops.emplace_back(Matmul{std::string(name_of(gradient_of(tensor.parts.front(), contents))), left, right, out});
    convert(out, stored);

    for (std::int64_t i = 0; i < std::ssize(tensor.parts); ++i) {
      const Projection part = tensor.parts[i];
      const auto [outputs, inputs] =
          part == Projection::down ? std::pair(spec_.d, spec_.hidden) : std::pair(spec_.hidden, spec_.d);
      const std::int64_t first = i * outputs_of(part);
      plan_.gradients[gradient_of(part, contents)] = contents == Contents::biases
                                                         ? columns_of(stored, first, outputs)
                                                         : columns_of(rows_of(stored, first, outputs), 0, inputs);
    }
  }

  Case spec_;
  Constraints constraints_;
  bool trains_;
  Format stored_;
  Format working_;
  std::int64_t d_;
  std::int64_t hidden_;
  std::int64_t slice_tokens_;
  PassPlan plan_;
  std::vector<Linear> linears_;
  Region ones_;
};

}  // namespace

std::vector<Matmul> PassPlan::matmuls() const {
  std::vector<Matmul> found;
  for (const Op& op : ops) {
    if (const auto* matmul = std::get_if<Matmul>(&op)) found.push_back(*matmul);
  }
  return found;
}

PassPlan make_plan(const Case& spec, const Constraints& constraints, std::int64_t most_tokens) {
  if (spec.pass == Pass::train && is_quantised(spec.precision)) {
    throw Unsupported(
        fmt::format("{} is a format for inference; train in f32, tf32, f16 or bf16", name_of(spec.precision)));
  }
  return Planner(spec, constraints, most_tokens).plan();
}

}  // namespace ffnbench
