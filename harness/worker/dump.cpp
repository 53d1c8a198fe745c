#include "worker/dump.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <vector>

#include "support/enum_name.h"
#include "support/integers.h"

namespace ffnbench {
namespace {

enum class Shape { matrix, vector };

// Version 1.0 of the format: magic, version, the header's length, and a header padded to a multiple of 64 bytes.
std::string npy_header(const auto& matrix, Shape shape) {
  constexpr std::int64_t kPrefixBytes = 10;
  std::string header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}), }}",
                                   shape == Shape::vector ? fmt::format("{},", matrix.size())
                                                          : fmt::format("{}, {}", matrix.rows(), matrix.columns()));
  header.resize(round_up(kPrefixBytes + std::ssize(header) + 1, 64) - kPrefixBytes, ' ');
  header.back() = '\n';
  return std::string{'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, static_cast<char>(header.size()), 0} + header;
}

void save(const std::filesystem::path& path, const auto* matrix, Shape shape) {
  if (matrix == nullptr) {
    std::filesystem::remove(path);  // one left by an earlier dump would pass for part of this block
    return;
  }
  std::ofstream out(path, std::ios::binary);
  out << npy_header(*matrix, shape);
  std::vector<float> chunk(65536);
  for (std::int64_t first = 0; first < matrix->size(); first += std::ssize(chunk)) {
    const auto values = std::span(chunk).first(std::min(std::ssize(chunk), matrix->size() - first));
    matrix->read(first, values);
    out.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
  }
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

void dump_case(const std::filesystem::path& folder, const Operands& operands, int input, const Matrix& y,
               const Gradients& gradients) {
  save(folder / "x.npy", operands.inputs[input].get(), Shape::matrix);
  save(folder / "y.npy", &y, Shape::matrix);
  for (const auto& [name, layer] : {std::pair{"gate", operands.gate}, {"up", operands.up}, {"down", operands.down}}) {
    save(folder / fmt::format("w_{}.npy", name), layer.weights.get(), Shape::matrix);
    save(folder / fmt::format("b_{}.npy", name), layer.bias.get(), Shape::vector);
  }
  save(folder / "dy.npy", operands.output_gradients[input].get(), Shape::matrix);
  for (const auto& [which, name] : magic_enum::enum_entries<Gradient>()) {
    const MatrixView& gradient = gradients[which];
    save(folder / fmt::format("{}.npy", name), gradient.size() > 0 ? &gradient : nullptr,
         is_of_bias(which) ? Shape::vector : Shape::matrix);
  }
}

}  // namespace ffnbench
