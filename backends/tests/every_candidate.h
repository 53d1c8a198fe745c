#pragma once

#include <gtest/gtest.h>

#include "backend/backend.h"
#include "ffn/answer_key.h"
#include "ffn/cost.h"
#include "support/enum_name.h"

namespace ffnbench {

// CTest reports a suite that says this as skipped.
inline constexpr const char* kNoDevice = "no device to test: ";

// Every option of every knob, the others staying at their first.
inline std::vector<Choice> candidates_of(const Offer& offer) {
  std::vector<Choice> choices = {Choice(offer.knobs.size())};
  for (std::size_t knob = 0; knob < offer.knobs.size(); ++knob) {
    for (std::size_t option = 1; option < offer.knobs[knob].options.size(); ++option) {
      choices.emplace_back(offer.knobs.size())[knob] = option;
    }
  }
  return choices;
}

// Only `library` may be missing from the forward pass in a precision that a device lists. A device that trains at all
// does so in each that is not quantised.
inline std::optional<Offer> offer_for(const Device& device, const Case& spec) {
  try {
    return device.offer(spec);
  } catch (const Unsupported& unsupported) {
    if (spec.pass == Pass::forward) {
      EXPECT_EQ(spec.kernel, Kernel::library) << unsupported.what();
    } else if (!is_quantised(traits_of(spec.precision).weights)) {
      EXPECT_THROW(device.offer({.pass = Pass::train, .threads = spec.threads}), Unsupported) << unsupported.what();
    }
    return std::nullopt;
  }
}

inline void expect_every_candidate_right(Device& device, const Case& spec) {
  constexpr std::int64_t kCopies = 3;
  const std::optional<Offer> offer = offer_for(device, spec);
  if (!offer) return;
  const Operands operands = make_operands(spec, 1);
  const AnswerKey key(spec, operands, 1);
  const std::unique_ptr<Block> block = device.build(spec, operands, kCopies);
  for (const Choice& choice : candidates_of(*offer)) {
    block->choose(choice);
    const BlockInfo info = block->info();
    SCOPED_TRACE(info.implementation);
    // These end on both inputs and on every copy of the weights, alone and in a chain.
    for (const auto& [first, count] : {std::pair{0, 1}, {1, 1}, {2, 4}}) {
      block->poison();
      ASSERT_NE(key.check(block->read(), 0).fault, "") << "poison() left y as it was";
      const Gradients gradients = block->gradients();
      for (const Gradient which : magic_enum::enum_values<Gradient>()) {
        ASSERT_TRUE(gradients[which].rows() == 0 || gradients[which].first_unwritten() == 0)
            << "poison() left " << name_of(which);
      }
      block->run(first, count);
      ASSERT_EQ(key.check(block->read(), block->gradients(), (first + count - 1) % kInputCount).fault, "");
    }
    EXPECT_GE(info.weight_bytes, weight_bytes(spec));
    EXPECT_LE(info.weight_bytes, offer->bytes_per_copy);
    EXPECT_GE(info.activation_bytes, 2 * token_bytes(spec));
    const bool trains = spec.pass == Pass::train;
    const std::int64_t gradient_bytes = trains ? offer->bytes_per_copy - info.weight_bytes : 0;
    EXPECT_GE(info.workspace_bytes, trains ? weight_bytes(spec) : 0);
    EXPECT_LE(info.activation_bytes + info.workspace_bytes,
              offer->other_bytes + gradient_bytes + (trains ? 2 : 1) * token_bytes(spec));
  }
}

}  // namespace ffnbench
