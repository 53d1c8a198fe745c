#include "cpu/probes.h"

#include <functional>

#include "cpu/highway/probe_kernels.h"
#include "cpu/host_clock.h"
#include "ffn/normal.h"
#include "support/integers.h"

namespace ffnbench::cpu {
namespace {

// A pass is one call of `share` on every thread.
class EveryThread : public Work {
 public:
  EveryThread(int threads, std::function<void(int thread)> share) : threads_(threads), share_(std::move(share)) {}

  Timing run(std::int64_t first, std::int64_t count) override {
    return time_passes(first, count, [this](std::int64_t /*pass*/) {
#pragma omp parallel for schedule(static) num_threads(threads_)
      for (int thread = 0; thread < threads_; ++thread) share_(thread);
    });
  }

 private:
  int threads_;
  std::function<void(int)> share_;
};

std::shared_ptr<const Matrix> random_rows(NumberFormat format, std::int64_t rows, std::int64_t row_bytes) {
  return std::make_shared<const Matrix>(normal_matrix(format, rows, row_bytes / bytes_of(format), 1));
}

}  // namespace

std::vector<Probe> memory_probes(int threads, std::int64_t cold_bytes) {
  // An odd count of granules keeps the streams out of each other's cache sets.
  const std::int64_t share_bytes = (ceil_div(cold_bytes, threads * kReadGranule) | 1) * kReadGranule;
  const auto data = random_rows(NumberFormat::f32, threads, share_bytes);
  std::vector<Probe> probes;
  for (const int streams : {1, 2, 4}) {
    const auto share = [=](int thread) { read_memory(data->data() + thread * share_bytes, share_bytes, streams); };
    probes.push_back({std::make_unique<EveryThread>(threads, share), static_cast<double>(data->bytes())});
  }
  return probes;
}

std::vector<Probe> compute_probes(int threads, Precision precision) {
  constexpr std::int64_t kRounds = 5000;  // a few hundred microseconds, beside which starting the threads is nothing
  std::vector<Probe> probes;
  const auto add = [&](WeightFormat format) {
    const auto operands =
        random_rows(format == WeightFormat::bf16 ? NumberFormat::bf16 : NumberFormat::f32, 1, kMultiplyBytes);
    const auto share = [=](int /*thread*/) { return multiply_as(format, operands->data(), kRounds).flops; };
    probes.push_back({std::make_unique<EveryThread>(threads, share), threads * share(0)});
  };
  add(traits_of(precision).weights);
  if (precision == Precision::bf16) add(WeightFormat::f32);  // on some cores, widening is faster
  return probes;
}

}  // namespace ffnbench::cpu
