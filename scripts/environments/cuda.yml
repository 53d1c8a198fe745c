# The CUDA backend is built with this, whatever toolkit is installed. Version 12 runs on drivers since 525; 13 needs 580.
channels: [conda-forge, nodefaults]
dependencies:
  - cuda-version=12.9
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-cudart-static
  - libcublas-dev
  - cuda-nvml-dev  # for the tests' stand-in
