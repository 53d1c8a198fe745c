#include "vulkan/device/physical_device.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "backend/backend.h"
#include "support/text.h"

namespace ffnbench::vulkan {
namespace {

vk::raii::Context open_loader() {
  try {
    return {};
  } catch (const std::runtime_error&) {
    throw std::runtime_error("no Vulkan loader (libvulkan.so.1) is installed");
  }
}

vk::raii::Instance create_instance(const vk::raii::Context& loader) {
  if (loader.enumerateInstanceVersion() < kApiVersion) throw std::runtime_error("the Vulkan loader is older than 1.3");
  const vk::ApplicationInfo application("ffnbench", 0, nullptr, 0, kApiVersion);
  try {
    return {loader, vk::InstanceCreateInfo({}, &application)};
  } catch (const vk::IncompatibleDriverError&) {
    throw std::runtime_error("no Vulkan driver is installed");
  }
}

template <typename Properties>
Properties properties_of(const vk::raii::PhysicalDevice& device) {
  return device.getProperties2<vk::PhysicalDeviceProperties2, Properties>().template get<Properties>();
}

template <typename Features>
Features features_of(const vk::raii::PhysicalDevice& device) {
  return device.getFeatures2<vk::PhysicalDeviceFeatures2, Features>().template get<Features>();
}

bool has_extension(const vk::raii::PhysicalDevice& device, std::string_view name) {
  return std::ranges::any_of(device.enumerateDeviceExtensionProperties(),
                             [&](const auto& extension) { return extension.extensionName.data() == name; });
}

std::optional<Matrices> matrices_of(const vk::raii::PhysicalDevice& device, vk::ComponentTypeKHR type) {
  using Type = vk::ComponentTypeKHR;
  const Type sums = type == Type::eSint8 ? Type::eSint32 : Type::eFloat32;
  std::vector<MatrixShape> shapes;
  for (const auto& listed : device.getCooperativeMatrixPropertiesKHR()) {
    if (listed.AType == type && listed.BType == type && listed.CType == sums && listed.ResultType == sums &&
        listed.scope == vk::ScopeKHR::eSubgroup && listed.saturatingAccumulation == vk::False) {
      shapes.push_back({listed.MSize, listed.NSize, listed.KSize});
    }
  }
  return choose_matrices(std::move(shapes));
}

// By feature bits and listed shapes: an extension's name alone promises nothing.
void find_matrices(const vk::raii::PhysicalDevice& device, Capabilities& capabilities) {
  if (!has_extension(device, vk::KHRCooperativeMatrixExtensionName) ||
      features_of<vk::PhysicalDeviceCooperativeMatrixFeaturesKHR>(device).cooperativeMatrix == vk::False ||
      features_of<vk::PhysicalDeviceVulkan12Features>(device).shaderFloat16 == vk::False) {
    return;
  }
  capabilities.f16 = matrices_of(device, vk::ComponentTypeKHR::eFloat16);
  if (has_extension(device, vk::KHRShaderBfloat16ExtensionName) && device.getFeatures().shaderInt16 == vk::True &&
      features_of<vk::PhysicalDeviceShaderBfloat16FeaturesKHR>(device).shaderBFloat16CooperativeMatrix == vk::True) {
    capabilities.bf16 = matrices_of(device, vk::ComponentTypeKHR::eBfloat16);
  }
  if (capabilities.bf16) capabilities.precisions.push_back(Precision::bf16);
  std::ranges::sort(capabilities.precisions);
  if (features_of<vk::PhysicalDeviceVulkan12Features>(device).shaderInt8 == vk::True) {
    capabilities.int8 = matrices_of(device, vk::ComponentTypeKHR::eSint8);
  }
}

std::uint32_t largest_local_heap(const vk::PhysicalDeviceMemoryProperties& memory) {
  const auto heaps = std::span(memory.memoryHeaps.data(), memory.memoryHeapCount);
  const auto local_size = [](const vk::MemoryHeap& heap) {
    return heap.flags & vk::MemoryHeapFlagBits::eDeviceLocal ? heap.size : 0;
  };
  return static_cast<std::uint32_t>(std::ranges::max_element(heaps, {}, local_size) - heaps.begin());
}

}  // namespace

std::optional<Matrices> choose_matrices(std::vector<MatrixShape> shapes) {
  // Rows of whole vectors, and edges that divide our tiles.
  const auto suits = [](std::uint32_t edge) { return std::has_single_bit(edge) && edge >= 8 && edge <= 32; };
  std::erase_if(shapes, [&](const MatrixShape& shape) {
    return !suits(shape.rows) || !suits(shape.tokens) || !suits(shape.depth);
  });
  if (shapes.empty()) return std::nullopt;
  const auto merit = [](const MatrixShape& shape) { return std::tuple(shape.rows, shape.depth, shape.tokens); };
  Matrices matrices{.widest = std::ranges::max(shapes, {}, merit)};
  std::erase_if(shapes, [&](const MatrixShape& shape) {
    return shape.rows != matrices.widest.rows || shape.depth != matrices.widest.depth;
  });
  matrices.fewest_tokens = std::ranges::min(shapes).tokens;
  return matrices;
}

Instance::Instance() : loader(open_loader()), handle(create_instance(loader)) {}

PhysicalDevice::PhysicalDevice(std::shared_ptr<const Instance> owner, vk::raii::PhysicalDevice device)
    : instance(std::move(owner)), handle(std::move(device)), properties(handle.getProperties()) {
  const auto require = [&](bool present, std::string_view what) {
    if (!present) throw Unsupported(fmt::format("{} lacks {}", properties.deviceName.data(), what));
  };
  require(properties.apiVersion >= kApiVersion, "Vulkan 1.3");
  require(handle.getFeatures().shaderInt64 == vk::True, "64-bit integers in shaders");
  const auto version11 = properties_of<vk::PhysicalDeviceVulkan11Properties>(handle);
  const auto version13 = properties_of<vk::PhysicalDeviceVulkan13Properties>(handle);
  require(bool(version11.subgroupSupportedOperations & vk::SubgroupFeatureFlagBits::eArithmetic),
          "subgroup arithmetic");
  can_require_lanes = bool(version13.requiredSubgroupSizeStages & vk::ShaderStageFlagBits::eCompute);
  require(can_require_lanes || version13.minSubgroupSize == version13.maxSubgroupSize, "a fixed subgroup size");

  const auto families = handle.getQueueFamilyProperties();
  const auto family = std::ranges::find_if(families, [](const vk::QueueFamilyProperties& each) {
    return (each.queueFlags & vk::QueueFlagBits::eCompute) && each.timestampValidBits > 0;
  });
  require(family != families.end(), "a compute queue with timestamps");
  queue_family = static_cast<std::uint32_t>(family - families.begin());
  timestamp_bits = family->timestampValidBits;
  has_memory_budget = has_extension(handle, vk::EXTMemoryBudgetExtensionName);

  const vk::PhysicalDeviceLimits& limits = properties.limits;
  constexpr vk::DeviceSize kMostIndexed = vk::DeviceSize{1} << 31;  // shaders count a buffer's values in 32 bits
  capabilities.software = properties.deviceType == vk::PhysicalDeviceType::eCpu;
  // The narrowest leave a lane the most registers. At their default widths, Intel's and AMD's GPUs would spill.
  capabilities.lanes = std::min(std::max(version13.minSubgroupSize, 8U), version13.maxSubgroupSize);
  // Vulkan does not report this. A thread of Intel's has 128 registers, each as wide as the narrowest subgroup.
  constexpr std::uint32_t kIntel = 0x8086;
  if (properties.vendorID == kIntel) capabilities.registers = 128;
  capabilities.max_threads = std::min({limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0],
                                       std::min(version13.maxComputeWorkgroupSubgroups, 1024U) * capabilities.lanes});
  capabilities.max_shared_bytes = limits.maxComputeSharedMemorySize;
  capabilities.max_groups = limits.maxComputeWorkGroupCount[0];
  capabilities.max_buffer_bytes =
      static_cast<std::int64_t>(std::min({version11.maxMemoryAllocationSize, version13.maxBufferSize, kMostIndexed}));
  find_matrices(handle, capabilities);
}

DeviceInfo PhysicalDevice::describe(int index) const {
  const auto driver = properties_of<vk::PhysicalDeviceVulkan12Properties>(handle);
  const vk::PhysicalDeviceMemoryProperties memory = handle.getMemoryProperties();
  const std::uint32_t api = properties.apiVersion;
  return {.id = fmt::format("vulkan:{}", index),
          .backend = "vulkan",
          .name = properties.deviceName.data(),
          .hardware_id = fmt::format("{:04x}:{:04x}", properties.vendorID, properties.deviceID),
          .software = capabilities.software,
          .memory_bytes = static_cast<std::int64_t>(memory.memoryHeaps[largest_local_heap(memory)].size),
          .driver = std::string(trim(fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data()))),
          .libraries = {{"Vulkan", fmt::format("{}.{}.{}", vk::apiVersionMajor(api), vk::apiVersionMinor(api),
                                               vk::apiVersionPatch(api))}},
          .precisions = capabilities.precisions};
}

std::int64_t PhysicalDevice::free_bytes() const {
  const vk::PhysicalDeviceMemoryProperties memory = handle.getMemoryProperties();
  const std::uint32_t heap = largest_local_heap(memory);
  if (!has_memory_budget) return static_cast<std::int64_t>(memory.memoryHeaps[heap].size);
  using Budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT;
  const auto budget = handle.getMemoryProperties2<vk::PhysicalDeviceMemoryProperties2, Budget>().get<Budget>();
  return static_cast<std::int64_t>(budget.heapBudget[heap] - std::min(budget.heapUsage[heap], budget.heapBudget[heap]));
}

}  // namespace ffnbench::vulkan
