# For a machine with an NVIDIA driver and no toolkit. Version 12 runs on drivers since 525; 13 needs 580.
channels: [conda-forge, nodefaults]
dependencies:
  - cuda-version=12.9
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-cudart-static
  - libcublas-dev
