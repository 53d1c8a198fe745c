#include "vulkan/shader.h"

#include <map>
#include <string>
#include <vector>

#include "support/enum_name.h"

namespace ffnbench::vulkan {

std::span<const std::uint32_t> spirv_of(Shader shader, NumberFormat format) {
  // The build writes a {"name", {words}} for each shader, and a second for those that it compiles for bf16 too.
  static const std::map<std::string, std::vector<std::uint32_t>> kCompiled = {
#include "compiled_shaders.inc"
  };
  const std::string name(name_of(shader));
  return kCompiled.at(format == NumberFormat::bf16 && kCompiled.contains(name + "_bf16") ? name + "_bf16" : name);
}

}  // namespace ffnbench::vulkan
