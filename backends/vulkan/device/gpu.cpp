#include "vulkan/device/gpu.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <limits>

#include "backend/progress.h"
#include "vulkan/device/logical_device.h"
#include "vulkan/device/pieces.h"
#include "vulkan/kernels/helper_programs.h"

namespace ffnbench::vulkan {
namespace {

using Stage = vk::PipelineStageFlagBits;
using Access = vk::AccessFlagBits;

}  // namespace

Gpu::Gpu(PhysicalDevice physical)
    : physical_(std::move(physical)),
      device_(open_device(physical_)),
      queue_(device_, physical_.queue_family, 0),
      allocator_(make_allocator(physical_, device_)),
      pipelines_(physical_, device_),
      pool_(device_, vk::CommandPoolCreateInfo({}, physical_.queue_family)),
      commands_(std::move(device_.allocateCommandBuffers({pool_, vk::CommandBufferLevel::ePrimary, 1}).front())),
      timestamps_(device_, vk::QueryPoolCreateInfo({}, vk::QueryType::eTimestamp, 2)),
      done_(device_, vk::FenceCreateInfo()) {}

Capabilities Gpu::capabilities_for(Format format) {
  Capabilities known = capabilities();
  if (format == Format::f32 || format == Format::int8) return known;
  if (has_block_scales(format)) format = Format::f16;
  std::optional<Matrices>& matrices = format == Format::bf16 ? known.bf16 : known.f16;
  if (!matrices) return known;
  if (!lane_elements_.contains(format)) lane_elements_[format] = count_lane_elements(format, matrices->widest);
  matrices->lane_elements = lane_elements_.at(format);
  return known;
}

std::uint32_t Gpu::count_lane_elements(Format format, const MatrixShape& shape) {
  const Program program = counting_lane_elements(format, shape, capabilities().lanes);
  try {
    pipelines_.require({program});
  } catch (const KernelFailure&) {
    // The most that any driver is known to hold. Each matrix candidate still gets its chance, and fails by name.
    return 2 * shape.rows * shape.depth / capabilities().lanes;
  }
  const Buffer answer = allocate(16, Residence::host);
  submit([&] { dispatch(program, {.y = answer.address()}, 1); });
  std::uint32_t count = 0;
  std::memcpy(&count, answer.mapped(), sizeof(count));
  return count;
}

Timing Gpu::submit(const std::function<void()>& record, bool in_pieces) {
  in_pieces_ = in_pieces;
  elapsed_ = {};
  begin_submission();
  record();
  end_submission();
  return elapsed_;
}

void Gpu::begin_submission() {
  pool_.reset();
  device_.resetFences(*done_);
  commands_.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  commands_.resetQueryPool(timestamps_, 0, 2);
  commands_.writeTimestamp(Stage::eBottomOfPipe, timestamps_, 0);
  // Or the first dispatch could start ahead of the timestamp.
  barrier(Stage::eAllCommands, {}, Stage::eAllCommands, {});
}

double Gpu::end_submission() {
  commands_.writeTimestamp(Stage::eBottomOfPipe, timestamps_, 1);
  full_barrier();
  commands_.end();

  const auto submitted = std::chrono::steady_clock::now();
  queue_.submit(vk::SubmitInfo({}, {}, *commands_), done_);
  std::ignore = device_.waitForFences(*done_, vk::True, std::numeric_limits<std::uint64_t>::max());
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - submitted;

  const auto flags = vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait;
  const auto [result, ticks] = timestamps_.getResult<std::array<std::uint64_t, 2>>(0, 2, sizeof(std::uint64_t), flags);
  const auto elapsed = static_cast<double>(ticks_between(ticks[0], ticks[1], physical_.timestamp_bits));
  const double device_seconds = elapsed * physical_.properties.limits.timestampPeriod * 1e-9;
  elapsed_.device_seconds += device_seconds;
  elapsed_.wall_seconds += waited.count();
  report_progress();
  return device_seconds;
}

void Gpu::dispatch(const Program& program, Arguments arguments, std::int64_t groups) {
  for (std::int64_t first = 0; first < groups;) {
    std::int64_t at_once = capabilities().max_groups;
    if (in_pieces_) at_once = std::min(at_once, groups_in_piece(group_seconds_[program]));
    const std::int64_t count = std::min(groups - first, at_once);
    arguments.first_group = static_cast<std::uint32_t>(first);
    commands_.bindPipeline(vk::PipelineBindPoint::eCompute, pipelines_.get(program));
    commands_.pushConstants<Arguments>(pipelines_.layout(), vk::ShaderStageFlagBits::eCompute, 0, arguments);
    commands_.dispatch(count, 1, 1);
    if (in_pieces_) {
      const double seconds = end_submission();
      // A short last piece leaves the device partly idle, and so says little about its rate.
      if (count == at_once || first == 0) group_seconds_[program] = seconds / static_cast<double>(count);
      begin_submission();
    }
    first += count;
  }
  // For the next dispatch only. A transfer comes in a later submission, since it needs a slower barrier.
  barrier(Stage::eComputeShader, Access::eShaderWrite, Stage::eComputeShader,
          Access::eShaderRead | Access::eShaderWrite);
}

void Gpu::copy(const Buffer& from, std::int64_t from_offset, const Buffer& to, std::int64_t to_offset,
               std::int64_t bytes) const {
  commands_.copyBuffer(from.handle(), to.handle(), vk::BufferCopy(from_offset, to_offset, bytes));
  full_barrier();
}

void Gpu::fill(const Buffer& buffer, std::uint32_t word) const {
  if (buffer.size() == 0) return;
  commands_.fillBuffer(buffer.handle(), 0, vk::WholeSize, word);
  full_barrier();
}

void Gpu::barrier(vk::PipelineStageFlags after, vk::AccessFlags written, vk::PipelineStageFlags before,
                  vk::AccessFlags used) const {
  commands_.pipelineBarrier(after, before, {}, vk::MemoryBarrier(written, used), {}, {});
}

void Gpu::full_barrier() const {
  barrier(Stage::eAllCommands, Access::eMemoryWrite, Stage::eAllCommands | Stage::eHost,
          Access::eMemoryRead | Access::eMemoryWrite);
}

}  // namespace ffnbench::vulkan
