#include "cpu/onednn/token_codes.h"

#include <vector>

#include "ffn/quantise.h"

namespace ffnbench::cpu {

void TokenCodes::quantise(const Matrix& values) {
#pragma omp parallel if (worth_sharing(values))
  {
    std::vector<float> row(columns_);
#pragma omp for schedule(static)
    for (std::int64_t token = 0; token < tokens_; ++token) {
      values.read(token * values.columns(), row);
      const float largest = largest_magnitude(row);
      const std::span own(codes() + token * columns_, row.size());
      quantise_with(WeightFormat::int8, largest, row, own.data());
      for (std::uint8_t& code : own) code += kCodeOffset;
      scales()[token] = largest / largest_code(WeightFormat::int8);
    }
  }
}

Input TokenCodes::input() const {
  using Memory = dnnl::memory;
  return {{{{tokens_, columns_}, Memory::data_type::u8, Memory::format_tag::ab}, engine(), codes()},
          {{{tokens_, 1}, Memory::data_type::f32, Memory::format_tag::ab}, engine(), scales()}};
}

}  // namespace ffnbench::cpu
