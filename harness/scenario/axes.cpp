#include "scenario/axes.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "models/catalogue.h"
#include "scenario/numbers.h"
#include "scenario/other_formats.h"
#include "support/enum_name.h"
#include "support/text.h"

namespace ffnbench {
namespace {

// Other names under which people know a value.
std::string_view usual_name(std::string_view name) {
  constexpr auto kAliases = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"fp32", "f32"},       {"float32", "f32"},     {"float", "f32"},
      {"fp16", "f16"},       {"float16", "f16"},     {"half", "f16"},
      {"bfloat16", "bf16"},  {"i8", "int8"},         {"s8", "int8"},
      {"f8", "fp8"},         {"float8", "fp8"},      {"e4m3", "fp8"},
      {"e4m3fn", "fp8"},     {"f8_e4m3", "fp8"},     {"fp8_e4m3", "fp8"},
      {"fp8_e4m3fn", "fp8"}, {"float8_e4m3", "fp8"}, {"float8_e4m3fn", "fp8"},
      {"swish", "silu"},     {"true", "yes"},        {"false", "no"},
      {"on", "yes"},         {"off", "no"},
  });
  const auto* alias = std::ranges::find(kAliases, name, [](const auto& pair) { return pair.first; });
  return alias == kAliases.end() ? name : alias->second;
}

std::size_t index_of(std::string_view item, const std::vector<std::string_view>& names, std::string_view kind,
                     const Setting& where) {
  std::string name(item);
  std::ranges::replace(name, '-', '_');
  const auto found = std::ranges::find(names, usual_name(name));
  if (found == names.end()) {
    if (const auto nearest = kind == "precision" ? nearest_precision(name) : std::nullopt) {
      where.refuse(fmt::format(R"(ffnbench does not have the format "{}"; the nearest that it has is "{}")", item,
                               name_of(*nearest)));
    }
    if (name.starts_with("fp")) name.erase(1, 1);  // so that a slip in "fp16" is near to "f16"
    where.refuse(fmt::format("unknown {} \"{}\"; {}", kind, item, suggest(name, names)));
  }
  return found - names.begin();
}

bool parse_yes_or_no(std::string_view item, std::string_view key, const Setting& where) {
  return index_of(item, {"no", "yes"}, fmt::format("{} value", key), where) == 1;
}

std::vector<BlockType> parse_blocks(std::string_view item, const Setting& where) {
  if (item == "all") return {kBlockTypes.begin(), kBlockTypes.end()};
  std::vector<std::string_view> names;
  names.reserve(kBlockTypes.size());
  for (const BlockType& type : kBlockTypes) names.push_back(type.name);
  return {kBlockTypes.at(index_of(item, names, "block", where))};
}

std::vector<std::string_view> items_of(std::string_view text, const Setting& where) {
  if (trim(text).empty()) where.refuse("the value is empty; give one, or leave the option out");
  std::vector<std::string_view> items = split(text, ',');
  if (std::ranges::any_of(items, &std::string_view::empty)) {
    where.refuse(fmt::format("a value is missing in \"{}\"; put one comma, and no space, between values", where.text));
  }
  return items;
}

// `parse_item` gives the values that one item of the list stands for.
template <typename Parse>
auto parse_list(const Settings& settings, std::string_view key, Parse parse_item) {
  using Values = std::invoke_result_t<Parse, std::string_view, Setting>;
  Values values;
  const Setting* setting = settings.find(key);
  if (setting == nullptr) return values;
  std::set<typename Values::value_type> seen;
  std::int64_t count = 0;
  const std::string text = to_lower(setting->text);
  for (const std::string_view item : items_of(text, *setting)) {
    for (const auto& value : parse_item(item, *setting)) {
      if (++count > kMaxCases) setting->refuse(fmt::format("more values than the limit of {} cases", kMaxCases));
      if (seen.insert(value).second) values.push_back(value);
    }
  }
  return values;
}

template <typename Enum>
std::vector<Enum> parse_enums(const Settings& settings, std::string_view key) {
  return parse_list(settings, key, [&](std::string_view item, const Setting& where) {
    constexpr auto kNames = magic_enum::enum_names<Enum>();
    return std::vector{magic_enum::enum_value<Enum>(index_of(item, {kNames.begin(), kNames.end()}, key, where))};
  });
}

// Which names exist is for the machine that runs them to say.
std::vector<DeviceSelector> parse_devices(const Settings& settings) {
  const auto as_is = [](std::string_view item, const Setting& /*where*/) { return std::vector{std::string(item)}; };
  std::vector<DeviceSelector> selectors;
  for (std::string& name : parse_list(settings, "device", as_is)) {
    selectors.push_back({std::move(name), settings.find("device")->origin});
  }
  return selectors;
}

// Paths keep their case, and one that has a comma in it may stand alone.
std::vector<ModelSelector> parse_models(const Settings& settings) {
  const Setting* setting = settings.find("model");
  if (setting == nullptr) return {};
  if (std::error_code ignored; std::filesystem::exists(setting->text, ignored))
    return {{setting->text, setting->origin}};
  std::vector<ModelSelector> selectors;
  for (const std::string_view item : items_of(setting->text, *setting)) {
    selectors.emplace_back(std::string(item), setting->origin);
  }
  return selectors;
}

}  // namespace

bool ModelSelector::matches(const std::optional<std::string>& model) const {
  return model && (to_lower(*model) == to_lower(value) || *model == model_name_at(value));
}

bool parse_switch(const Settings& settings, std::string_view key) {
  const Setting* setting = settings.find(key);
  return setting != nullptr && parse_yes_or_no(to_lower(trim(setting->text)), key, *setting);
}

Axes parse_axes(const Settings& settings) {
  const auto parse_bias = [](std::string_view item, const Setting& where) {
    return std::vector{parse_yes_or_no(item, "bias", where)};
  };
  const Setting* multiple = settings.find("multiple-of");
  return {.d = parse_list(settings, "d", parse_range),
          .hidden = parse_list(settings, "hidden", parse_widths),
          .batch = parse_list(settings, "batch", parse_range),
          .block = parse_list(settings, "block", parse_blocks),
          .bias = parse_list(settings, "bias", parse_bias),
          .precision = parse_enums<Precision>(settings, "precision"),
          .device = parse_devices(settings),
          .kernel = parse_enums<Kernel>(settings, "kernel"),
          .cache = parse_enums<Cache>(settings, "cache"),
          .threads = parse_list(settings, "threads", parse_range),
          .pass = parse_enums<Pass>(settings, "pass"),
          .model = parse_models(settings),
          .match_budget = parse_switch(settings, "match-budget"),
          .multiple_of = multiple != nullptr ? std::optional(parse_size(multiple->text, *multiple)) : std::nullopt};
}

std::int64_t hidden_width(const Axes& axes, std::optional<Width> width, std::int64_t d, bool gated) {
  if (!axes.match_budget) return resolve(width.value_or(gated ? kGatedWidth : kPlainWidth), d, axes.multiple_of);
  const std::int64_t plain = resolve(width.value_or(kPlainWidth), d, axes.multiple_of);
  return gated ? matching_gated_width(plain, axes.multiple_of) : plain;
}

bool admits(const Axes& axes, const Case& spec, std::string_view device, std::string_view backend) {
  const auto any = [](const auto& values, auto test) { return values.empty() || std::ranges::any_of(values, test); };
  const auto has = [&](const auto& values, const auto& wanted) {
    return any(values, [&](const auto& value) { return value == wanted; });
  };
  const auto is_width = [&](const Width& width) {
    return hidden_width(axes, width, spec.d, spec.block.gated) == spec.hidden;
  };
  const auto is_device = [&](const DeviceSelector& selector) { return selector.matches(device, backend); };
  const auto is_model = [&](const ModelSelector& selector) { return selector.matches(spec.origin.model); };
  return any(axes.model, is_model) && has(axes.d, spec.d) && any(axes.hidden, is_width) &&
         has(axes.batch, spec.batch) && has(axes.block, spec.block) && has(axes.bias, spec.bias) &&
         has(axes.precision, spec.precision) && any(axes.device, is_device) && has(axes.kernel, spec.kernel) &&
         has(axes.cache, spec.cache) && (!spec.threads || has(axes.threads, *spec.threads)) &&
         has(axes.pass, spec.pass);
}

}  // namespace ffnbench
