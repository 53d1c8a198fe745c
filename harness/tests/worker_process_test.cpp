// Deadlines, against a shell script that plays the worker.

#include "runner/worker_process.h"

#include <fmt/format.h>

#include "tests/helpers.h"

namespace ffnbench {
namespace {

// Reports progress so many times, a tenth of a second apart, and then does `ending`.
std::optional<WorkerFailure> failure_of(int reports, const char* ending, Deadline deadline) {
  const std::string script = fmt::format(
      R"(echo '{{"devices": []}}'; read -r request
         for i in $(seq {}); do echo '{{"progress": {{"trial": ["up=a"]}}}}'; sleep 0.1; done; {})",
      reports, ending);
  try {
    WorkerProcess({"/bin/sh", "-c", script}).ask({.probe = Limit::memory}, deadline);
    return std::nullopt;
  } catch (const WorkerFailure& failure) {
    return failure;
  }
}

const WorkerFailure kNone(Status::ok, "");

TEST(Deadlines, StartAgainWithEachSignOfProgress) { EXPECT_FALSE(failure_of(25, "echo {}", {2})); }

TEST(Deadlines, GiveAWholeCaseItsTimeInABuildThatReportsNoProgress) {
  EXPECT_FALSE(failure_of(0, "sleep 1; echo {}", {0.5}));
}

TEST(Deadlines, BlameSilenceOnTheCandidateInHand) {
  const WorkerFailure failure = failure_of(1, "exec sleep 600", {1}).value_or(kNone);
  EXPECT_EQ(failure.status, Status::timeout);
  EXPECT_EQ(failure.trial, Trial{"up=a"});
}

TEST(Deadlines, OfTheUserEndAWorkerThatGetsOnAndBlameNoCandidate) {
  const WorkerFailure failure = failure_of(6000, "echo {}", {0.5, false}).value_or(kNone);
  EXPECT_EQ(failure.status, Status::timeout);
  EXPECT_FALSE(failure.trial);
}

}  // namespace
}  // namespace ffnbench
