# What it takes to build, run and test ffnbench. scripts/run.sh installs this into .toolchain/build.
channels: [conda-forge, nodefaults]
dependencies:
  # toolchain; the sysroot keeps binaries portable to any Linux with glibc 2.28 or newer
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake>=3.28
  - ninja
  # harness
  - benchmark=1.9
  - fmt=12
  - cli11>=2.6,<3
  - libboost-devel>=1.88,<2  # JSON, Student's t, and in the tests the threads of the emulated GPU
  - tomlplusplus=3
  - magic_enum>=0.9.7,<0.10
  - reproc-cpp=14
  - indicators=2
  # CPU backend
  - onednn=3.13.*=omp*
  - _openmp_mutex=*=*_llvm  # GCC's runtime ends and restarts threads whenever oneDNN varies the size of a team
  - libhwy>=1.3,<2
  - libhwloc=2
  # tests
  - gtest
  - rapidcheck
  - python>=3.11
  - numpy
  - pytest
  - jsonschema
