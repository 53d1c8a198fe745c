#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scenario/settings.h"
#include "scenario/width.h"
#include "spec/case.h"

namespace ffnbench {

// "all", a backend such as "cuda", or one device such as "cuda:1".
struct DeviceSelector {
  std::string name;
  std::string origin;

  bool matches(std::string_view device, std::string_view backend) const {
    return name == "all" || name == device || name == backend;
  }
};

// One value of --model. Nothing is read until a plan needs the blocks, so a filter works without the file.
struct ModelSelector {
  std::string value;
  std::string origin;

  bool matches(const std::optional<std::string>& model) const;
};

// The values given for each axis, in their order and without repeats. An axis that was not given is empty.
struct Axes {
  std::vector<std::int64_t> d;
  std::vector<Width> hidden;
  std::vector<std::int64_t> batch;
  std::vector<BlockType> block;
  std::vector<bool> bias;
  std::vector<Precision> precision;
  std::vector<DeviceSelector> device;
  std::vector<Kernel> kernel;
  std::vector<Cache> cache;
  std::vector<std::int64_t> threads;
  std::vector<Pass> pass;
  std::vector<ModelSelector> model;
  bool match_budget = false;
  std::optional<std::int64_t> multiple_of;
};

// These throw InputError.
Axes parse_axes(const Settings& settings);
bool parse_switch(const Settings& settings, std::string_view key);

// The width of a block under `width`, or under the default if that is empty.
std::int64_t hidden_width(const Axes& axes, std::optional<Width> width, std::int64_t d, bool gated);

// The axes as a filter, in which an axis that was not given lets everything through.
bool admits(const Axes& axes, const Case& spec, std::string_view device, std::string_view backend);

}  // namespace ffnbench
