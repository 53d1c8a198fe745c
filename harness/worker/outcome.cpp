#include "worker/outcome.h"

#include "worker/candidate_search.h"
#include "worker/checked_block.h"
#include "worker/memory_plan.h"

namespace ffnbench {

Outcome outcome_of(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const WrongOutput& wrong) {
    return {Status::wrong, wrong.what(), wrong.error};
  } catch (const NoCandidateLeft& none) {
    return {none.status, none.what()};
  } catch (const Unsupported& unsupported) {
    return {Status::unsupported, unsupported.what()};
  } catch (const OutOfMemory& shortage) {
    return {Status::out_of_memory, shortage.what()};
  } catch (const std::bad_alloc&) {
    return {Status::out_of_memory, "an allocation failed"};
  }
}

}  // namespace ffnbench
