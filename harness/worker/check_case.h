#pragma once

#include <cstdint>

#include "backend/backend.h"
#include "protocol/messages.h"
#include "verify/answer_key.h"

// `ffnbench check`, in the worker: every candidate runs and is verified, and nothing is timed.
namespace ffnbench {

inline constexpr std::int64_t kCheckedCopies = 3;  // of the weights

// Runs a block's choice alone and in a chain, on poisoned buffers. Throws WrongOutput.
void verify_passes(Block& block, const AnswerKey& key);

// Fills in `checked` and `lost`.
Reply check_case(Device& device, const Request& request);

}  // namespace ffnbench
