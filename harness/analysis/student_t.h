#pragma once

namespace ffnbench {

// The two-sided critical value: |t| exceeds it with the chance `risk`. The degrees of freedom need not be whole.
double critical_t(double risk, double freedom);

}  // namespace ffnbench
