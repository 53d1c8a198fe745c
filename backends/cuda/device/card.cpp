#include "cuda/device/card.h"

#include "support/enum_name.h"

namespace ffnbench::cuda {

std::vector<Precision> Card::precisions() const {
  std::vector<Precision> found;
  for (const Precision precision : magic_enum::enum_values<Precision>()) {
    if (capability >= least_capability(precision)) found.push_back(precision);
  }
  return found;
}

}  // namespace ffnbench::cuda
