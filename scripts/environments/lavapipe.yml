# For the tests: a Vulkan device that runs on the CPU, and the layers that check our use of it.
channels: [conda-forge, nodefaults]
dependencies:
  - mesa-lavapipe>=26.2
  - vulkan-validation-layers=1.4
