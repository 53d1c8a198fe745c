# What it takes to build the Vulkan backend, and a loader for machines that have a driver without one.
channels: [conda-forge, nodefaults]
dependencies:
  - libvulkan-headers>=1.4.341,<1.5
  - libvulkan-loader=1.4
  - vulkan-memory-allocator=3
  - shaderc
