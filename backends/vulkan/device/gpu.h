#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "backend/backend.h"
#include "vulkan/device/memory.h"
#include "vulkan/device/physical_device.h"
#include "vulkan/device/pipelines.h"

namespace ffnbench::vulkan {

// An open device. Work is recorded by the calls below inside `submit`, and each step waits for the one before.
class Gpu {
 public:
  explicit Gpu(PhysicalDevice physical);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() = default;

  const Capabilities& capabilities() const { return physical_.capabilities; }
  // With the `lane_elements` of this format's matrices, which takes a shader the first time. A driver that crashes on
  // one format's shader then still runs the others.
  Capabilities capabilities_for(Format format);
  Pipelines& pipelines() { return pipelines_; }
  Buffer allocate(std::int64_t bytes, Residence residence = Residence::device) const {
    return {allocator_, device_, bytes, residence};
  }

  // Returns when the work is complete. A lost device throws, which ends the worker.
  // `in_pieces`, each dispatch goes to the device in as many submissions as keep them short, and their times are added.
  Timing submit(const std::function<void()>& record, bool in_pieces = false);

  void dispatch(const Program& program, Arguments arguments, std::int64_t groups);
  void copy(const Buffer& from, std::int64_t from_offset, const Buffer& to, std::int64_t to_offset,
            std::int64_t bytes) const;
  void fill(const Buffer& buffer, std::uint32_t word) const;

 private:
  std::uint32_t count_lane_elements(Format format, const MatrixShape& shape);
  void barrier(vk::PipelineStageFlags after, vk::AccessFlags written, vk::PipelineStageFlags before,
               vk::AccessFlags used) const;
  void full_barrier() const;
  void begin_submission();
  double end_submission();  // returns its seconds on the device

  PhysicalDevice physical_;
  vk::raii::Device device_;
  vk::raii::Queue queue_;
  Allocator allocator_;
  Pipelines pipelines_;
  vk::raii::CommandPool pool_;
  vk::raii::CommandBuffer commands_;
  vk::raii::QueryPool timestamps_;
  vk::raii::Fence done_;
  std::map<Format, std::uint32_t> lane_elements_;
  std::map<Program, std::optional<double>> group_seconds_;  // a program's constants fix the work of each workgroup
  // Of the `submit` in progress.
  bool in_pieces_ = false;
  Timing elapsed_;
};

// A counter of `valid_bits` may have wrapped between the two readings.
constexpr std::uint64_t ticks_between(std::uint64_t start, std::uint64_t stop, std::uint32_t valid_bits) {
  return (stop - start) << (64 - valid_bits) >> (64 - valid_bits);
}

}  // namespace ffnbench::vulkan
