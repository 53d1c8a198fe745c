#include "vulkan/device/pipelines.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "backend/backend.h"
#include "backend/progress.h"
#include "support/enum_name.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/integers.h"

namespace ffnbench::vulkan {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kMaxCacheBytes = 128 * kMiB;  // past it, the next worker starts afresh
constexpr std::size_t kChecksumLength = 16;

// Empty if the user has no folder for caches.
fs::path cache_file_for(const vk::PhysicalDeviceProperties& properties) {
  const char* caches = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_caches = caches != nullptr && *caches == '/';
  if (!has_caches && home == nullptr) return {};
  return (has_caches ? fs::path(caches) : fs::path(home) / ".cache") / "ffnbench" /
         fmt::format("vulkan-{:04x}-{:04x}-{:02x}", properties.vendorID, properties.deviceID,
                     fmt::join(properties.pipelineCacheUUID, ""));
}

// Drivers check only a cache's header, and may crash on a damaged body.
std::string checksum(std::string_view data) { return fmt::format("{:016x}", std::hash<std::string_view>()(data)); }

vk::raii::PipelineCache open_cache(const vk::raii::Device& device, const fs::path& path) {
  std::string saved;
  try {
    saved = read_file(path, kMaxCacheBytes);
  } catch (const InputError&) {
    return {device, vk::PipelineCacheCreateInfo()};
  }
  const std::string_view data = std::string_view(saved).substr(std::min(kChecksumLength, saved.size()));
  return {device, vk::PipelineCacheCreateInfo({}, saved.starts_with(checksum(data)) ? data.size() : 0, data.data())};
}

vk::raii::PipelineLayout make_layout(const vk::raii::Device& device) {
  const vk::PushConstantRange range(vk::ShaderStageFlagBits::eCompute, 0, sizeof(Arguments));
  return {device, vk::PipelineLayoutCreateInfo({}, {}, range)};
}

}  // namespace

Pipelines::Pipelines(const PhysicalDevice& physical, const vk::raii::Device& device)
    : device_(&device),
      can_require_lanes_(physical.can_require_lanes),
      cache_file_(cache_file_for(physical.properties)),
      cache_(open_cache(device, cache_file_)),
      layout_(make_layout(device)) {}

vk::raii::Pipeline Pipelines::compile(const Program& program, vk::PipelineCreateFlags flags) const {
  const Constants& constants = program.constants;
  std::array<vk::SpecializationMapEntry, sizeof(Constants) / 4> entries;
  for (std::uint32_t id = 0; id < entries.size(); ++id) entries[id] = vk::SpecializationMapEntry(id, id * 4, 4);
  const vk::SpecializationInfo specialization(entries.size(), entries.data(), sizeof(Constants), &constants);

  const std::span<const std::uint32_t> code = spirv_of(program.shader, constants.weights);
  const vk::raii::ShaderModule module(*device_, vk::ShaderModuleCreateInfo({}, code.size_bytes(), code.data()));
  const vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo lanes(constants.lanes);
  const vk::PipelineShaderStageCreateInfo stage(vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups,
                                                vk::ShaderStageFlagBits::eCompute, module, "main", &specialization,
                                                can_require_lanes_ ? &lanes : nullptr);
  return {*device_, cache_, vk::ComputePipelineCreateInfo(flags, stage, layout_)};
}

void Pipelines::prepare(std::vector<Program> programs) {
  std::ranges::sort(programs);
  programs.erase(std::ranges::unique(programs).begin(), programs.end());
  std::erase_if(programs, [&](const Program& program) { return compiled_.contains(program); });
#pragma omp parallel for schedule(dynamic)
  for (const Program& program : programs) {
    try {
      vk::raii::Pipeline pipeline = compile(program);
#pragma omp critical
      compiled_.emplace(program, std::move(pipeline));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): `get` reports it, for that candidate alone
    }
    report_progress();
  }
  save();
}

void Pipelines::require(const std::vector<Program>& programs) {
  for (const Program& program : programs) get(program);
  save();
}

vk::Pipeline Pipelines::get(const Program& program) {
  if (!compiled_.contains(program)) {
    try {
      compiled_.emplace(program, compile(program));
    } catch (const vk::SystemError& error) {
      throw KernelFailure(fmt::format("the driver cannot compile {}: {}", name_of(program.shader), error.what()));
    }
    report_progress();
  }
  return compiled_.at(program);
}

// As it goes, since a worker is killed rather than asked to leave; but never for more than a tenth of the time.
void Pipelines::save() {
  const auto start = std::chrono::steady_clock::now();
  if (cache_file_.empty() || saved_count_ == compiled_.size() || start < next_save_) return;
  saved_count_ = compiled_.size();
  const std::vector<std::uint8_t> bytes = cache_.getData();
  const std::string data(bytes.begin(), bytes.end());
  try {
    fs::create_directories(cache_file_.parent_path());
    replace_file(cache_file_, checksum(data) + data);
  } catch (const std::system_error&) {
    cache_file_.clear();  // a cache that cannot be written costs only time
  }
  next_save_ = start + 10 * (std::chrono::steady_clock::now() - start);
}

}  // namespace ffnbench::vulkan
