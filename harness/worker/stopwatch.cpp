#include "worker/stopwatch.h"

#include <benchmark/benchmark.h>

#include <chrono>
#include <exception>
#include <stdexcept>

#include "backend/progress.h"

namespace ffnbench {
namespace {

constexpr const char* kWallSeconds = "wall_seconds";

// A worker drives one device, so one record of its pauses serves all work.
struct {
  std::chrono::steady_clock::time_point last_work;
  bool rested = true;

  void look() { rested |= std::chrono::steady_clock::now() - last_work > std::chrono::seconds(1); }
} pauses;

class SampleCollector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || run.skipped != 0) continue;
      const double to_us_per_pass = 1e6 / static_cast<double>(run.iterations);
      samples.push_back({run.iterations, run.real_accumulated_time * to_us_per_pass,
                         run.counters.at(kWallSeconds).value * to_us_per_pass});
    }
  }

  std::vector<Sample> samples;
};

}  // namespace

bool Stopwatch::has_rested() {
  pauses.look();
  return pauses.rested;
}

Sample Stopwatch::warm_up(const WarmUp& need) {
  const Sample result = sample(has_rested() ? need.seconds_after_pause : need.seconds, 1).front();
  pauses.rested = false;
  return result;
}

std::vector<Sample> Stopwatch::sample(double seconds, int count) { return benchmark(seconds, count); }

std::vector<Sample> Stopwatch::single_calls(int count) { return benchmark(std::nullopt, count); }

std::vector<Sample> Stopwatch::benchmark(std::optional<double> seconds, int count) {
  std::exception_ptr failure;  // carried around the library, which does not expect exceptions
  const auto body = [&](benchmark::State& state) {
    while (!failure && state.KeepRunningBatch(state.max_iterations)) {
      try {
        const Timing timing = work_->run(next_pass_, state.max_iterations);
        next_pass_ += state.max_iterations;
        report_progress();
        // With manual time, a clock that stands still would have the library add passes for ever.
        if (!(timing.device_seconds > 0)) throw std::runtime_error("the device's clock did not advance");
        state.SetIterationTime(timing.device_seconds);
        state.counters[kWallSeconds] = timing.wall_seconds;
      } catch (...) {
        failure = std::current_exception();
      }
    }
    if (failure) state.SkipWithError("failed");
  };

  benchmark::ClearRegisteredBenchmarks();
  auto* registered = benchmark::RegisterBenchmark("pass", body)->UseManualTime()->Repetitions(count);
  if (seconds) {
    registered->MinTime(*seconds);
  } else {
    registered->Iterations(1);
  }
  SampleCollector collector;
  pauses.look();
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  pauses.last_work = std::chrono::steady_clock::now();
  if (failure) std::rethrow_exception(failure);
  if (std::ssize(collector.samples) != count) throw std::runtime_error("Google Benchmark left samples out");
  return collector.samples;
}

std::vector<double> values_of(const std::vector<Sample>& samples, double Sample::* time) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sample.*time);
  return values;
}

}  // namespace ffnbench
