#include "cpu/kernels/highway/rows/row_products.h"

#include <fmt/format.h>
#include <hwy/cache_control.h>
#include <omp.h>

#include <algorithm>

#include "cpu/device/thread_pool.h"
#include "cpu/kernels/highway/allowed_kernels.h"
#include "cpu/kernels/highway/rows/weight_gradient.h"
#include "cpu/kernels/highway/rows/weight_product.h"
#include "spec/cost.h"

namespace ffnbench::cpu {
namespace {

// The gradient of a bias: the sum of each column of the deltas.
struct BiasGradient : ProductSetting {
  static std::int64_t scratch_bytes() { return 0; }

  void run(const Addresses& at) const {
#pragma omp for schedule(static) nowait
    for (std::int64_t column = 0; column < step.right.columns; column += row_kernels.tile_columns) {
      const std::int64_t offset = column * element_bytes;
      row_kernels.sum_columns({at.right + offset, stride(step.right), step.right.rows}, at.out + offset);
    }
  }
};

// `work` is called by each thread.
void add(Executable& executable, std::int64_t scratch_bytes, const auto& work) {
  executable.need_workspace(0, scratch_bytes);
  executable.steps.emplace_back([work](const Bindings& at) {
#pragma omp parallel
    {
      work(at);
      hwy::FlushStream();
    }
  });
}

void add_alone(Executable& executable, const Matmul& op, const auto& product) {
  add(executable, product.scratch_bytes(),
      [op, product](const Bindings& at) { product.run(Addresses(op, at, at.workspace(0))); });
}

// A core that reads and writes memory at once moves more than one that does each in turn. So with few tokens, each
// panel of weights that the backward pass has read is followed by that panel's gradient.
bool go_together(const Matmul& op, const Matmul& next, const Case& spec) {
  constexpr std::int64_t kFewTokens = 16;
  return spec.kernel != Kernel::unfused && spec.batch <= kFewTokens && op.right.role == Role::weights &&
         next.out.role == Role::gradient;
}

void add_together(Executable& executable, const Matmul& op, const WeightProduct& product, const Matmul& next,
                  const WeightGradient& gradient) {
  add(executable, gradient.scratch_bytes() + product.scratch_bytes(), [=](const Bindings& at) {
    const Addresses gradient_at(next, at, at.workspace(0));
    gradient.pack(gradient_at);
    product.run(Addresses(op, at, at.workspace(0) + gradient.scratch_bytes()),
                [&](Range rows, Range columns, Prefetch& prefetcher) {
                  gradient.write_panel(gradient_at, rows, columns, &prefetcher);
                });
  });
}

}  // namespace

bool add_row_product(Executable& executable, const Case& spec, const Matmul& op, const Matmul* next) {
  const NumberFormat format = traits_of(spec.precision).storage;
  const int threads = spec.threads.value_or(omp_get_max_threads());
  // A gradient that will have left the cache by the next pass need not be fetched into it.
  const bool bypasses_cache =
      spec.cache == Cache::cold || 2 * weight_bytes(spec) > pool_topology().cache_bytes(threads);
  ProductSetting setting{
      op, training_kernels(format), training_row_kernels(format), bytes_of(format), threads, bypasses_cache};
  if (op.left.role == Role::constant) {
    add_alone(executable, op, BiasGradient{setting});
  } else if (op.left.transposed) {
    add_alone(executable, op, WeightGradient(setting));
  } else if (next != nullptr && go_together(op, *next, spec)) {
    const WeightProduct product(setting);
    setting.step = *next;
    add_together(executable, op, product, *next, WeightGradient(setting));
    return true;
  } else {
    add_alone(executable, op, WeightProduct(setting));
  }
  return false;
}

}  // namespace ffnbench::cpu
