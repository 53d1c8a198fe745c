#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "backend/backend.h"
#include "spec/cost.h"
#include "support/enum_name.h"
#include "verify/answer_key.h"
#include "worker/candidate_search.h"
#include "worker/check_case.h"

namespace ffnbench {

// CTest reports a suite that says this as skipped.
inline constexpr const char* kNoDevice = "no device to test: ";

// Every option of every knob, in as few choices as there can be. A knob that has run out returns to its first.
inline std::vector<Choice> candidates_of(const Offer& offer) {
  std::vector<Choice> choices;
  for (std::size_t knob = 0; knob < offer.knobs.size(); ++knob) {
    const std::size_t options = offer.knobs[knob].options.size();
    choices.resize(std::max(choices.size(), options), Choice(offer.knobs.size()));
    for (std::size_t option = 0; option < options; ++option) choices[option][knob] = option;
  }
  return choices;
}

// These checks throw, so that RapidCheck can shrink a case that fails them.
inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

inline bool trains(const Device& device) {
  try {
    device.offer({.pass = Pass::train, .threads = device.info().default_threads});
    return true;
  } catch (const Unsupported&) {
    return false;
  }
}

// Only `library` may be missing from the forward pass in a precision that a device lists. A device that trains at all
// does so in each that is not quantised.
inline std::optional<Offer> offer_for(const Device& device, const Case& spec) {
  try {
    return device.offer(spec);
  } catch (const Unsupported& unsupported) {
    const bool may_lack = spec.pass == Pass::forward
                              ? spec.kernel == Kernel::library
                              : is_quantised(traits_of(spec.precision).weights) || !trains(device);
    require(may_lack, unsupported.what());
    return std::nullopt;
  }
}

inline void require_poison_to_work(Block& block, const AnswerKey& key) {
  block.poison();
  require(!key.check(block.read(), 0).fault.empty(), "poison() left y as it was");
  const Gradients gradients = block.gradients();
  for (const Gradient which : magic_enum::enum_values<Gradient>()) {
    require(gradients[which].rows() == 0 || gradients[which].first_unwritten() == 0,
            fmt::format("poison() left {}", name_of(which)));
  }
}

inline void require_footprint_within(const Offer& offer, const Case& spec, const BlockInfo& info) {
  const bool is_training = spec.pass == Pass::train;
  const std::int64_t gradient_bytes = is_training ? offer.bytes_per_copy - info.weight_bytes : 0;
  require(info.weight_bytes >= weight_bytes(spec), "too few bytes of weights");
  require(info.weight_bytes <= offer.bytes_per_copy, "more bytes of weights than were offered");
  require(info.activation_bytes >= 2 * token_bytes(spec), "too few bytes of activations");
  require(info.workspace_bytes >= (is_training ? weight_bytes(spec) : 0), "too few bytes of workspace");
  require(info.activation_bytes + info.workspace_bytes <=
              offer.other_bytes + gradient_bytes + (is_training ? 2 : 1) * token_bytes(spec),
          "more bytes of activations and workspace than were offered");
}

inline void require_every_candidate_right(Device& device, const Case& spec) {
  const Offer offer = device.offer(spec);
  const Operands operands = make_operands(spec, 1);
  const AnswerKey key(spec, operands, 1);
  const std::unique_ptr<Block> block = device.build(spec, operands, kCheckedCopies);
  block->prepare_candidates();
  for (const Choice& choice : candidates_of(offer)) {
    try {
      block->choose(choice);
      verify_passes(*block, key);
      require_poison_to_work(*block, key);
      require_footprint_within(offer, spec, block->info());
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format("{} {} with {}: {}", device.info().id, case_id(spec),
                                           fmt::join(CandidateSearch(offer.knobs, {}).trial_of(choice), ", "),
                                           error.what()));
    }
  }
}

inline void expect_every_candidate_right(Device& device, const Case& spec) {
  EXPECT_NO_THROW(require_every_candidate_right(device, spec));
}

}  // namespace ffnbench
