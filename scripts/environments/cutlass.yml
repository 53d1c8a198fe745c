# Headers for the CUDA backend's tiled kernel.
channels: [conda-forge, nodefaults]
dependencies:
  - cutlass=4.3
