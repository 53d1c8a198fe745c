#include "vulkan/kernels/tilings.h"

#include <array>

namespace ffnbench::vulkan {
namespace {

constexpr std::int64_t kAny = INT64_MAX;

// These two lists hold what won on an H100 at some size, and a few smaller tilings for smaller devices.
constexpr auto kMatrixStreaming = std::to_array<Tiling>({{8, 8, 32, 64, 1, 16},
                                                         {8, 8, 32, 128, 1, 8},
                                                         {16, 8, 32, 64, 1, 8},
                                                         {16, 8, 16, 64, 1, 16},
                                                         {16, 8, 16, 128, 1, 8},
                                                         {4, 8, 32, 64, 1, 8},
                                                         {8, 8, 16, 64, 1, 8},
                                                         {8, 16, 32, 64, 9, 128},
                                                         {4, 16, 32, 64, 9, 128},
                                                         {8, 16, 64, 64, 17, 128},
                                                         {8, 16, 64, 128, 17, 128},
                                                         {16, 8, 64, 64, 17, 128},
                                                         {4, 16, 64, 64, 17, 512}});
constexpr auto kMatrixTiled = std::to_array<Tiling>({{128, 64, 256, 32, 17, kAny},
                                                     {128, 64, 128, 32, 17, kAny},
                                                     {128, 64, 128, 64, 17, kAny},
                                                     {256, 64, 256, 32, 17, kAny},
                                                     {128, 32, 128, 32, 17, kAny},
                                                     {128, 32, 256, 64, 17, 1024},
                                                     {128, 32, 128, 128, 17, 256},
                                                     {256, 64, 256, 128, 33, 256}});

// A software device turns each matrix product into hundreds of instructions, and takes 15 s to compile a tiling above.
constexpr auto kSoftwareStreaming = std::to_array<Tiling>({{2, 8, 16, 16, 1, 16}, {4, 16, 16, 8, 9, 128}});
constexpr auto kSoftwareTiled = std::to_array<Tiling>({{16, 16, 32, 8, 17, kAny}});

// A tile's tokens are cut down to the batch.
constexpr auto kVectorStreaming =
    std::to_array<Tiling>({{128, 8, 8, 0, 1, 32}, {64, 8, 8, 0, 1, 32}, {64, 8, 4, 0, 1, 8}, {256, 8, 4, 0, 1, 8}});
constexpr auto kVectorTiled = std::to_array<Tiling>({{256, 128, 128, 16, 65, kAny},
                                                     {128, 64, 128, 16, 33, kAny},
                                                     {128, 32, 64, 16, 9, kAny},
                                                     {256, 64, 64, 16, 33, kAny},
                                                     {128, 16, 64, 32, 9, 64}});

// With 128 registers most of those spill. These were chosen by what Intel's compiler reports, not by timing. The
// streaming ones take any batch, since on the Arc A series even the tiled shader spills in 16-bit formats.
constexpr auto kSmallMatrixStreaming = std::to_array<Tiling>({{8, 8, 16, 64, 1, 16},
                                                              {16, 8, 16, 64, 1, 16},
                                                              {8, 8, 32, 32, 1, kAny},
                                                              {8, 16, 16, 32, 9, kAny},
                                                              {4, 8, 16, 32, 1, kAny}});
constexpr auto kSmallMatrixTiled = std::to_array<Tiling>({{128, 16, 128, 64, 17, kAny}, {64, 16, 64, 32, 17, kAny}});
constexpr auto kSmallVectorStreaming = std::to_array<Tiling>(
    {{128, 2, 8, 0, 1, 2}, {64, 2, 8, 0, 1, 2}, {64, 4, 4, 0, 1, 32}, {256, 4, 4, 0, 1, 8}, {64, 8, 4, 0, 5, 32}});
constexpr auto kSmallVectorTiled =
    std::to_array<Tiling>({{256, 64, 64, 16, 33, kAny}, {128, 32, 64, 16, 9, kAny}, {128, 16, 64, 32, 9, 64}});

}  // namespace

Tilings tilings_for(const Capabilities& device) {
  if (device.software) return {kSoftwareStreaming, kSoftwareTiled, kVectorStreaming, kVectorTiled};
  if (device.has_few_registers())
    return {kSmallMatrixStreaming, kSmallMatrixTiled, kSmallVectorStreaming, kSmallVectorTiled};
  return {kMatrixStreaming, kMatrixTiled, kVectorStreaming, kVectorTiled};
}

}  // namespace ffnbench::vulkan
