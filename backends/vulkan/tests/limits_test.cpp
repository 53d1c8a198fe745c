// The devices that are here, taken for less than they are, so that small cases meet their limits.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "backend/staging.h"
#include "tests/every_candidate.h"
#include "vulkan/projection.h"
#include "vulkan/recorded_work.h"
#include "vulkan/vulkan_device.h"

namespace ffnbench::vulkan {
namespace {

// Leaves `gpu` empty, and the test skipped, if there is no device.
void open_first(std::optional<Gpu>& gpu) {
  try {
    const auto instance = std::make_shared<const Instance>();
    gpu.emplace(PhysicalDevice(instance, instance->handle.enumeratePhysicalDevices().at(0)));
  } catch (const std::exception& absent) {
    GTEST_SKIP() << kNoDevice << absent.what();
  }
}

void expect_right(const std::vector<Case>& cases, const std::function<void(Capabilities&)>& restrict) {
  std::vector<std::unique_ptr<Device>> devices;
  try {
    devices = open_restricted_devices(restrict);
  } catch (const std::exception& absent) {
    GTEST_SKIP() << kNoDevice << absent.what();
  }
  for (const auto& device : devices) {
    for (const Case& spec : cases) {
      SCOPED_TRACE(device->info().id + ' ' + case_id(spec));
      expect_every_candidate_right(*device, spec);
    }
  }
}

constexpr BlockType kGelu{"gelu", Activation::gelu, false};

TEST(Limits, WorkPastTheWorkgroupCountIsDispatchedInParts) {
  expect_right({{130, 250, 3, {}, true, Precision::f32}, {130, 250, 70, kGelu, true, Precision::f16}},
               [](Capabilities& device) { device.max_groups = 3; });
}

// Each has several panels of up weights, the last of them short, and copies in separate buffers.
TEST(Limits, WeightsPastOneAllocationAreCutIntoPanels) {
  expect_right({{100, 600, 2, {}, true, Precision::f32},
                {200, 600, 20, {}, true, Precision::f16},
                {200, 600, 20, {}, true, Precision::int8},
                {200, 600, 20, {}, true, Precision::q4_0}},
               [](Capabilities& device) { device.max_buffer_bytes = std::int64_t{400} << 10; });
}

TEST(Limits, SplitSumsLandInTheRightPanel) {
  expect_right({{600, 600, 20, kGelu, true, Precision::f16}},
               [](Capabilities& device) { device.max_buffer_bytes = std::int64_t{400} << 10; });
}

TEST(Limits, TokensPastOneAllocationRunInSlices) {
  expect_right({{10, 20, 700, {}, true, Precision::f32, {}, Kernel::unfused},
                {10, 20, 700, {}, true, Precision::f16},
                {10, 20, 700, {}, true, Precision::int8}},
               [](Capabilities& device) { device.max_buffer_bytes = std::int64_t{80} << 10; });
}

TEST(Limits, DataPastTheStagingBufferTravelsInParts) {
  std::optional<Gpu> gpu;
  open_first(gpu);
  if (!gpu) return;
  constexpr std::int64_t kItems = 40;
  ASSERT_LT(staged_at_once(kItems, kMiB), kItems);
  const Buffer buffer = gpu->allocate(kItems * kMiB);
  gpu->upload(buffer, kItems, kMiB, [](std::byte* staged, std::int64_t first, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) std::fill_n(staged + i * kMiB, kMiB, static_cast<std::byte>(first + i));
  });
  std::int64_t intact = 0;
  gpu->download(buffer, kItems, kMiB, [&](std::byte* staged, std::int64_t first, std::int64_t count) {
    for (std::int64_t i = 0; i < count * kMiB; ++i)
      intact += staged[i] == static_cast<std::byte>(first + i / kMiB) ? 1 : 0;
  });
  EXPECT_EQ(intact, buffer.size());
}

TEST(Limits, APassThatMayTakeLongGoesInPieces) {
  std::optional<Gpu> gpu;
  open_first(gpu);
  if (!gpu) return;
  constexpr std::int64_t kTokens = 5000;
  const Buffer values = gpu->allocate(kTokens * kWidthMultiple * 4, Residence::host);
  const std::span floats(reinterpret_cast<float*>(values.mapped()), kTokens * kWidthMultiple);
  std::ranges::fill(floats, 3.0F);
  RecordedWork work(*gpu, 1e15, [&](std::int64_t /*pass*/) {
    Elementwise{NumberFormat::f32, Activation::relu2}.record(*gpu, kTokens, kWidthMultiple, values, values);
  });
  EXPECT_GT(work.run(0, 1).device_seconds, 0);
  EXPECT_EQ(std::ranges::count(floats, 9.0F), std::ssize(floats));  // each exactly once
}

// Takes lavapipe several minutes to compile, so run it by hand after changing a matrix shader without a GPU.
TEST(Tilings, DISABLED_ForHardware) {
  expect_right({{512, 512, 3, {}, true, Precision::f16},
                {250, 500, 70, {}, true, Precision::f16},
                {512, 512, 3, {}, true, Precision::q4_0},
                {512, 512, 3, {}, true, Precision::q8_0},
                {250, 500, 70, {}, true, Precision::int8}},
               [](Capabilities& device) { device.software = false; });
}

// No device offers bf16 this way. It tests the rounding that the bf16 matrix shaders share, where there are none.
TEST(Formats, Bf16IsWidenedAndNarrowed) {
  expect_right({{70, 130, 3, {}, true, Precision::bf16}, {70, 130, 40, {}, true, Precision::bf16, {}, Kernel::unfused}},
               [](Capabilities& device) {
                 device.bf16.reset();
                 device.precisions = {Precision::bf16};
               });
}

// No driver has this shape, so the validation layers speak up if a matrix shader is compiled.
TEST(Formats, F32NeedsNoMatrixShader) {
  expect_right({{70, 130, 3, {}, true, Precision::f32}}, [](Capabilities& device) {
    if (device.f16) device.f16->widest.depth = 24;
  });
}

TEST(Matrices, CanBeTurnedOffWhichIsAWarning) {
  std::vector<std::unique_ptr<Device>> devices;
  const Case spec{128, 128, 1, {}, false, Precision::f16};
  setenv("FFNBENCH_VULKAN_MATRICES", "0", 1);
  try {
    devices = open_devices();
  } catch (const std::exception& absent) {
    GTEST_SKIP() << kNoDevice << absent.what();
  }
  Device& device = *devices.front();
  for (const Knob& knob : device.offer(spec).knobs) {
    for (const std::string& option : knob.options) EXPECT_FALSE(option.starts_with("matrix")) << option;
  }
  EXPECT_EQ(device.monitor(spec)->warnings().size(), 1U);
  unsetenv("FFNBENCH_VULKAN_MATRICES");
  EXPECT_TRUE(device.monitor(spec)->warnings().empty());
}

// Two writes with no barrier between them. Run alone, by the test that expects the validation layers to complain.
TEST(Layers, DISABLED_Hazard) {
  const auto instance = std::make_shared<const Instance>();
  const PhysicalDevice physical(instance, instance->handle.enumeratePhysicalDevices().back());
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, physical.queue_family, 1, &priority);
  const auto features = vk::PhysicalDeviceVulkan12Features().setBufferDeviceAddress(vk::True);
  const vk::raii::Device device(physical.handle, vk::DeviceCreateInfo({}, queue, {}, {}, nullptr, &features));
  const Allocator allocator = make_allocator(physical, device);
  const Buffer buffer(allocator, device, 256, Residence::device);
  const vk::raii::CommandPool pool(device, vk::CommandPoolCreateInfo({}, physical.queue_family));
  const auto commands = device.allocateCommandBuffers({pool, vk::CommandBufferLevel::ePrimary, 1});
  commands.front().begin({});
  for (const std::uint32_t word : {1, 2}) commands.front().fillBuffer(buffer.handle(), 0, vk::WholeSize, word);
  commands.front().end();
}

}  // namespace
}  // namespace ffnbench::vulkan
