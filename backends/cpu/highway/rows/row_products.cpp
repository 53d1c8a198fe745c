#include "cpu/highway/rows/row_products.h"

#include <fmt/format.h>
#include <hwy/cache_control.h>
#include <omp.h>

#include <algorithm>

#include "cpu/allowed_kernels.h"
#include "cpu/highway/rows/weight_gradient.h"
#include "cpu/highway/rows/weight_product.h"
#include "cpu/thread_pool.h"
#include "ffn/cost.h"

namespace ffnbench::cpu {
namespace {

// ones · deltas.
struct BiasGradient : ProductSetting {
  static std::int64_t scratch_bytes() { return 0; }

  void run(const Addresses& at) const {
#pragma omp for schedule(static) nowait
    for (std::int64_t column = 0; column < step.right.columns; column += row_kernels.block_columns) {
      const std::int64_t offset = column * element_bytes;
      row_kernels.sum_columns({at.right + offset, stride(step.right), step.right.rows}, at.out + offset);
    }
  }
};

// `prepare` takes what a run is given, and returns what each thread then calls.
void add(TrainingProducts& products, const ProductStep& step, std::int64_t scratch_bytes, const auto& prepare) {
  products.scratch_bytes = std::max(products.scratch_bytes, scratch_bytes);
  products.runs[&step] = [prepare](const Locate& locate, std::byte* scratch) {
    const auto work = prepare(locate, scratch);
#pragma omp parallel
    {
      work();
      hwy::FlushStream();
    }
  };
}

void add_alone(TrainingProducts& products, const ProductStep& step, const auto& product) {
  add(products, step, product.scratch_bytes(), [&step, product](const Locate& locate, std::byte* scratch) {
    return [&product, at = Addresses(step, locate, scratch)] { product.run(at); };
  });
}

// A core that reads and writes memory at once moves more than one that does each in turn. So with few tokens, each
// panel of weights that the backward pass has read is followed by that panel's gradient.
bool go_together(const ProductStep& step, const ProductStep& next, const Case& spec) {
  constexpr std::int64_t kFewTokens = 16;
  return spec.kernel != Kernel::unfused && spec.batch <= kFewTokens && step.right.tensor == Tensor::parameters &&
         next.out.tensor == Tensor::gradients && next.out.offset == step.right.offset;
}

void add_together(TrainingProducts& products, const ProductStep& step, const WeightProduct& product,
                  const ProductStep& next, const WeightGradient& gradient) {
  const auto prepare = [&step, &next, product, gradient](const Locate& locate, std::byte* scratch) {
    return [&product, &gradient, gradient_at = Addresses(next, locate, scratch),
            at = Addresses(step, locate, scratch + gradient.scratch_bytes())] {
      gradient.pack(gradient_at);
      product.run(at, [&](Range rows, Range columns, Fetching& fetching) {
        gradient.write_patch(gradient_at, rows, columns, &fetching);
      });
    };
  };
  add(products, step, gradient.scratch_bytes() + product.scratch_bytes(), prepare);
}

}  // namespace

TrainingProducts row_products(const TrainingPlan& plan, const Case& spec) {
  const NumberFormat format = traits_of(spec.precision).storage;
  const Kernels kernels = training_kernels(format);
  const RowKernels row_kernels = training_row_kernels(format);
  const int threads = spec.threads.value_or(omp_get_max_threads());
  // A gradient that will have left the cache by the next pass need not be fetched into it.
  const bool bypasses_cache =
      spec.cache == Cache::cold || 2 * weight_bytes(spec) > pool_topology().cache_bytes(threads);
  const auto setting_of = [&](const ProductStep& step) {
    return ProductSetting{step, kernels, row_kernels, bytes_of(format), threads, bypasses_cache};
  };
  TrainingProducts products{.description = fmt::format("Highway {}", kernels.target),
                            .arithmetic = std::string(kernels.arithmetic)};
  const std::vector<const ProductStep*> steps = plan.products();
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const ProductStep& step = *steps[i];
    if (step.left.tensor == Tensor::ones) {
      add_alone(products, step, BiasGradient{setting_of(step)});
    } else if (step.left.transposed) {
      add_alone(products, step, WeightGradient(setting_of(step)));
    } else if (i + 1 < steps.size() && go_together(step, *steps[i + 1], spec)) {
      const ProductStep& next = *steps[++i];
      add_together(products, step, WeightProduct(setting_of(step)), next, WeightGradient(setting_of(next)));
    } else {
      add_alone(products, step, WeightProduct(setting_of(step)));
    }
  }
  return products;
}

}  // namespace ffnbench::cpu
