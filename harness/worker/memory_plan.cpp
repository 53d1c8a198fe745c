#include "worker/memory_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "spec/cost.h"
#include "support/integers.h"
#include "support/text.h"
#include "verify/answer_key.h"

namespace ffnbench {
namespace {

constexpr std::int64_t kMaxCopies = 16384;
constexpr std::int64_t kUsablePercent = 80;

std::string size_text(std::int64_t bytes) { return format_bytes(static_cast<double>(bytes)); }

// How many `each` fit in the usable part of some memory, beside `fixed`. Throws OutOfMemory if none does.
std::int64_t count_that_fits(std::int64_t each, std::int64_t fixed, std::int64_t free, std::string_view memory) {
  const std::int64_t count = (usable_bytes(free) - fixed) / each;
  if (count >= 1) return count;
  throw OutOfMemory(fmt::format("needs {} of {}, and may take {}% of the {} that is free", size_text(fixed + each),
                                memory, kUsablePercent, size_text(free)));
}

std::int64_t copies_wanted(const Case& spec, const Offer& offer) {
  if (spec.cache == Cache::warm) return 1;
  const std::int64_t target = cold_bytes(offer.cache_bytes);
  // Padding can make tiny weights many times their size, and then more copies only add page faults.
  const std::int64_t most_bytes = (spec.pass == Pass::train ? 4 : 2) * target;
  const std::int64_t sensible = std::clamp<std::int64_t>(most_bytes / offer.bytes_per_copy + 1, 1, kMaxCopies);
  return std::min(ceil_div(target, weight_bytes(spec)), sensible);
}

}  // namespace

std::int64_t cold_bytes(std::optional<std::int64_t> cache_bytes) {
  return cache_bytes ? std::max(256 * kMiB, 4 * *cache_bytes) : 512 * kMiB;
}

std::int64_t usable_bytes(std::int64_t free_bytes) { return free_bytes / 100 * kUsablePercent; }

MemoryPlan plan_memory(const Case& spec, const Offer& offer, std::int64_t host_free_bytes) {
  const std::int64_t token_matrices = (spec.pass == Pass::train ? 2 : 1) * kInputCount + 1;  // x, any dy, and y as read
  const std::int64_t checking_bytes =
      token_matrices * token_bytes(spec) + AnswerKey::bytes_needed(spec) + offer.host_bytes;
  std::int64_t affordable = kMaxCopies;
  if (offer.own_free_bytes) {
    affordable = count_that_fits(offer.bytes_per_copy, offer.other_bytes, *offer.own_free_bytes, "the device's memory");
  }
  if (offer.shares_host_memory) {
    affordable = std::min(affordable, count_that_fits(offer.bytes_per_copy, offer.other_bytes + checking_bytes,
                                                      host_free_bytes, "memory"));
  } else {
    count_that_fits(checking_bytes, 0, host_free_bytes, "the host's memory");
  }
  const std::int64_t wanted = copies_wanted(spec, offer);
  const std::int64_t copies = std::min(wanted, affordable);
  const std::int64_t total = copies * weight_bytes(spec);
  const std::int64_t target = cold_bytes(offer.cache_bytes);
  if (spec.cache == Cache::warm || total >= target) return {copies};
  return {copies, make_warning(WarningKind::not_cold,
                               copies == wanted ? "the weights are tiny" : "little memory is free for the weights",
                               fmt::format("{} instead of {}", size_text(total), size_text(target)))};
}

}  // namespace ffnbench
