#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace ffnbench {

// clamped_swiglu is gpt-oss's, and also changes what the gate multiplies:
// g·σ(1.702 g)·(clamp(up, −7, 7) + 1), where g = min(gate, 7).
enum class Activation { relu, relu2, gelu, gelu_tanh, quick_gelu, silu, sigmoid, identity, clamped_swiglu };

inline constexpr float kSwigluLimit = 7;

// Plain: y = W_down · act(W_up x + b_up) + b_down
// Gated: y = W_down · (act(W_gate x + b_gate) ⊙ (W_up x + b_up)) + b_down
struct BlockType {
  std::string_view name = "swiglu";
  Activation activation = Activation::silu;
  bool gated = true;

  auto operator<=>(const BlockType&) const = default;
};

inline constexpr auto kBlockTypes = std::to_array<BlockType>({
    {"relu", Activation::relu, false},
    {"reglu", Activation::relu, true},
    {"relu2", Activation::relu2, false},
    {"reglu2", Activation::relu2, true},
    {"gelu", Activation::gelu, false},
    {"geglu", Activation::gelu, true},
    {"gelu_tanh", Activation::gelu_tanh, false},
    {"geglu_tanh", Activation::gelu_tanh, true},
    {"quick_gelu", Activation::quick_gelu, false},
    {"geglu_quick", Activation::quick_gelu, true},
    {"silu", Activation::silu, false},
    {"swiglu", Activation::silu, true},
    {"sigmoid", Activation::sigmoid, false},
    {"glu", Activation::sigmoid, true},
    {"linear", Activation::identity, false},
    {"bilinear", Activation::identity, true},
    {"swiglu_clamped", Activation::clamped_swiglu, true},
});

constexpr std::optional<BlockType> find_block_type(std::string_view name) {
  const auto* found = std::ranges::find(kBlockTypes, name, &BlockType::name);
  return found == kBlockTypes.end() ? std::nullopt : std::optional(*found);
}

}  // namespace ffnbench
