#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <vector>

#include "vulkan/physical_device.h"
#include "vulkan/shader.h"

namespace ffnbench::vulkan {

// Compiled programs, kept for the worker's life and, through the driver's cache, on disk for later runs.
class Pipelines {
 public:
  Pipelines(const PhysicalDevice& physical, const vk::raii::Device& device);

  // Compiles what is new among them, in parallel. Done ahead of tuning, it spares the GPU pauses that lower its clock.
  void prepare(std::vector<Program> programs);

  vk::Pipeline get(const Program& program);  // throws Unsupported if the driver cannot compile it
  vk::PipelineLayout layout() const { return layout_; }

 private:
  vk::raii::Pipeline compile(const Program& program) const;
  void save();

  const vk::raii::Device* device_;
  bool can_require_lanes_;
  std::filesystem::path cache_file_;
  vk::raii::PipelineCache cache_;
  vk::raii::PipelineLayout layout_;
  std::map<Program, vk::raii::Pipeline> compiled_;
  std::chrono::steady_clock::time_point next_save_;
};

}  // namespace ffnbench::vulkan
