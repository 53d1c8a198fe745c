#include "vulkan/kernels/shader.h"

#include <map>
#include <string>
#include <vector>

#include "support/enum_name.h"

namespace ffnbench::vulkan {

std::span<const std::uint32_t> spirv_of(Shader shader, Format format) {
  // The build writes a {"name", {words}} for each shader, and more for those that differ in bf16 or int8.
  static const std::map<std::string, std::vector<std::uint32_t>> kCompiled = {
#include "compiled_shaders.inc"
  };
  const std::string name(name_of(shader));
  const std::string variant = name + '_' + std::string(name_of(format));
  return kCompiled.at(kCompiled.contains(variant) ? variant : name);
}

}  // namespace ffnbench::vulkan
