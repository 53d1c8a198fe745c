#include "cpu/kernels/shared_work.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <thread>

namespace ffnbench::cpu {
namespace {

TEST(Parts, CoverTheRangeEvenlyInWholeUnits) {
  EXPECT_TRUE(rc::check([] {
    const std::int64_t unit = *rc::gen::inRange(1, 40);
    const std::int64_t first = unit * *rc::gen::inRange(0, 50);
    const Range whole{first, first + unit * *rc::gen::inRange(1, 500)};
    const std::int64_t size = *rc::gen::inRange(0, 3000);
    const Parts parts = Parts::of_at_most(size, whole, unit);
    RC_ASSERT(parts.largest() <= std::max(size, unit));
    std::int64_t next = whole.first;
    for (std::int64_t i = 0; i < parts.count(); next = parts[i++].end) {
      RC_ASSERT(parts[i].first == next);
      RC_ASSERT(parts[i].size() > 0);
      RC_ASSERT(parts[i].size() == parts.largest() || parts[i].size() == parts.largest() - unit);
    }
    RC_ASSERT(next == whole.end);
  }));
}

TEST(SharedWork, DoesEachUnitOnce) {
  for (const int threads : {1, 2, 5}) {
    use_threads(threads);
    SharedWork work;
    for (const std::int64_t units : {0, 1, 3, 64, 1001}) {
      std::vector<std::atomic<int>> done(units);
#pragma omp parallel
      work.share_out(units, [&](Range piece) {
        for (std::int64_t unit = piece.first; unit < piece.end; ++unit) ++done[unit];
      });
      EXPECT_EQ(std::count(done.begin(), done.end(), 1), units) << threads;
    }
  }
}

TEST(SharedWork, ANeighbourTakesWhatAStalledThreadHasNotClaimed) {
  use_threads(2);
  SharedWork work;
  std::atomic<bool> has_stalled = false;
  std::atomic<bool> has_helped = false;
  std::atomic<std::int64_t> helpers_units = 0;
#pragma omp parallel
  {
    const bool stalls = omp_get_thread_num() == 0;
    while (!stalls && !has_stalled) std::this_thread::yield();
    work.share_out(80, [&](Range piece) {
      has_stalled = true;
      if (!stalls) helpers_units += piece.size();
      while (stalls && !has_helped) std::this_thread::yield();
    });
    has_helped = true;
  }
  EXPECT_EQ(helpers_units, 60);
}

}  // namespace
}  // namespace ffnbench::cpu
