#include "analysis/student_t.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>

namespace ffnbench {

double critical_t(double risk, double freedom) {
  constexpr double kMostFreedom = 100;  // times have heavier tails than the normal distribution that t tends to
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, InDoubles> distribution(std::min(freedom, kMostFreedom));
  return quantile(complement(distribution, risk / 2));
}

}  // namespace ffnbench
