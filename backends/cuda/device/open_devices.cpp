#include "cuda/device/cuda_device.h"

namespace ffnbench {

std::vector<std::unique_ptr<Device>> open_devices() { return cuda::open_cards(); }

}  // namespace ffnbench
