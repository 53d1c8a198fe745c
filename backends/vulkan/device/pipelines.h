#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <vector>

#include "vulkan/device/physical_device.h"
#include "vulkan/kernels/shader.h"

namespace ffnbench::vulkan {

// Compiled programs, kept for the worker's life and, through the driver's cache, on disk for later runs.
class Pipelines {
 public:
  Pipelines(const PhysicalDevice& physical, const vk::raii::Device& device);

  // Compiles what is new among them, in parallel. Done ahead of tuning, it spares the GPU pauses that lower its clock.
  void prepare(std::vector<Program> programs);

  // These two compile what is new, and throw KernelFailure if the driver refuses.
  void require(const std::vector<Program>& programs);
  vk::Pipeline get(const Program& program);

  vk::raii::Pipeline compile(const Program& program, vk::PipelineCreateFlags flags = {}) const;  // and keeps nothing
  vk::PipelineLayout layout() const { return layout_; }

 private:
  void save();

  const vk::raii::Device* device_;
  bool can_require_lanes_;
  std::filesystem::path cache_file_;
  vk::raii::PipelineCache cache_;
  vk::raii::PipelineLayout layout_;
  std::map<Program, vk::raii::Pipeline> compiled_;
  std::size_t saved_count_ = 0;  // of those
  std::chrono::steady_clock::time_point next_save_;
};

}  // namespace ffnbench::vulkan
