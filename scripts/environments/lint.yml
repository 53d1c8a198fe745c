# What scripts/lint.sh installs into .toolchain/lint. It is as large as the build's, so only contributors get it.
channels: [conda-forge, nodefaults]
dependencies:
  - clang-tools=22
  - clang=22  # the compiler's own headers, which clang-tidy needs
  - llvm-openmp=22
  - ruff=0.16
  - mypy=2
  - shellcheck=0.11
  - actionlint=1.7
