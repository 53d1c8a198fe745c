# What `ffnbench plot` draws with. scripts/run.sh installs it into .toolchain/plots at the first plot.
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11
  - altair=6
  - vl-convert-python=1.9
