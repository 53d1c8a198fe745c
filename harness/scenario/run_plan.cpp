#include "scenario/run_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "models/catalogue.h"
#include "scenario/numbers.h"
#include "scenario/sharding.h"
#include "spec/cost.h"
#include "support/input_error.h"
#include "support/random_bits.h"

namespace ffnbench {
namespace {

template <typename Value>
std::vector<Value> without_repeats(std::vector<Value> values) {
  std::set<Value> seen;
  std::erase_if(values, [&](const Value& value) { return !seen.insert(value).second; });
  return values;
}

Axes with_defaults(Axes axes) {
  if (axes.d.empty()) axes.d = {1024};
  if (axes.batch.empty()) axes.batch = {1, 64};
  if (axes.block.empty()) axes.block = {BlockType()};
  if (axes.device.empty()) axes.device = {{"all", "--device"}};
  const auto may_be_cpu = [](const DeviceSelector& device) { return device.name == "all" || device.name == "cpu"; };
  if (std::ranges::none_of(axes.device, may_be_cpu)) axes.threads.clear();
  return axes;
}

template <typename... Lists>
double combinations(const Lists&... lists) {
  return (static_cast<double>(std::max<std::size_t>(lists.size(), 1)) * ...);
}

double case_count(const Axes& axes, const std::vector<Case>& model_blocks) {
  return (model_blocks.empty() ? combinations(axes.d, axes.hidden, axes.block, axes.bias)
                               : combinations(model_blocks)) *
         combinations(axes.batch, axes.precision, axes.kernel, axes.cache, axes.threads, axes.pass);
}

// Replaces each case with one for every value of an axis. An empty axis leaves the cases as they are.
template <typename Value, typename Field>
void multiply(std::vector<Case>& cases, const std::vector<Value>& values, Field Case::* field) {
  if (values.empty()) return;
  std::vector<Case> product;
  product.reserve(cases.size() * values.size());
  for (const Case& spec : cases) {
    for (const Value value : values) product.emplace_back(spec).*field = static_cast<Field>(value);
  }
  cases = std::move(product);
}

void check_size(const Case& spec) {
  if (!has_possible_size(spec)) {
    throw InputError(fmt::format("d {} × hidden {} × batch {} is too large; keep each to {} and the product to {:.0e}",
                                 spec.d, spec.hidden, spec.batch, kMaxSize, kMaxVolume));
  }
}

Model load_model_for(const Setting& setting) {
  try {
    return load_model(setting.text);
  } catch (const InputError& error) {
    setting.refuse(error.what());
  }
}

// The blocks of the sweep's models. `known` holds those of earlier sweeps too, by the model's name.
std::vector<Case> load_blocks(const Axes& axes, std::map<std::string, std::vector<Case>>& known) {
  std::vector<Case> blocks;
  for (const ModelSelector& selector : axes.model) {
    const Setting where{selector.value, selector.origin};
    const Model model = load_model_for(where);
    if (known.try_emplace(model.name, model.blocks).first->second != model.blocks) {
      where.refuse(fmt::format(R"(two different models would both be named "{}"; copy or link {} to a name of its own)",
                               model.name, selector.value));
    }
    blocks.insert(blocks.end(), model.blocks.begin(), model.blocks.end());
  }
  return without_repeats(std::move(blocks));
}

// A model overrides the shape that a lower level sets, as any key does. From its own level or a higher one, a shape
// would make records that name a model and are not its block.
void refuse_shape_beside_model(std::initializer_list<const Settings*> highest_first, const Case& block) {
  for (const Settings* level : highest_first) {
    for (const std::string_view key : {"d", "hidden", "block", "bias", "match-budget"}) {
      const Setting* setting = level->find(key);
      if (setting == nullptr || (key == "match-budget" && !parse_switch(*level, key))) continue;
      setting->refuse(
          fmt::format("\"{}\" does not go with a model, which sets d, hidden, block and bias; to vary "
                      "that block, leave the model out and start from {}",
                      key, flags_for(block)));
    }
    if (level->find("model") != nullptr) return;
  }
}

// Cases for each shape and batch on the axes. Adds the widths that --match-budget pairs to `pairs`.
std::vector<Case> shaped_cases(const Axes& axes, std::vector<BudgetPair>& pairs) {
  std::vector<std::optional<Width>> widths(axes.hidden.begin(), axes.hidden.end());
  if (widths.empty()) widths.emplace_back();

  std::vector<Case> cases;
  for (const std::int64_t d : axes.d) {
    for (const std::optional<Width>& width : widths) {
      const BudgetPair hidden{hidden_width(axes, width, d, false), hidden_width(axes, width, d, true)};
      if (axes.match_budget && std::ranges::any_of(axes.block, &BlockType::gated)) pairs.push_back(hidden);
      for (const std::int64_t batch : axes.batch) {
        for (const BlockType& block : axes.block) {
          cases.push_back({d, block.gated ? hidden.gated : hidden.plain, batch, block, !block.gated});
        }
      }
    }
  }
  multiply(cases, axes.bias, &Case::bias);
  return cases;
}

void add_sweep(RunPlan& plan, const Axes& axes, const std::vector<Case>& model_blocks) {
  std::vector<Case> cases = model_blocks.empty() ? shaped_cases(axes, plan.pairs) : model_blocks;
  if (!model_blocks.empty()) multiply(cases, axes.batch, &Case::batch);
  std::ranges::for_each(cases, check_size);
  multiply(cases, axes.precision, &Case::precision);
  multiply(cases, axes.pass, &Case::pass);
  multiply(cases, axes.kernel, &Case::kernel);
  multiply(cases, axes.cache, &Case::cache);
  multiply(cases, axes.threads, &Case::threads);
  plan.sweeps.push_back({axes.device, std::move(cases)});
}

std::string digest_of(const std::vector<Sweep>& sweeps) {
  std::uint64_t digest = 0;
  const auto add = [&](const std::string& text) {
    for (const unsigned char letter : text + '\n') digest = random_bits(digest, letter);
  };
  for (const Sweep& sweep : sweeps) {
    for (const DeviceSelector& device : sweep.devices) add(device.name);
    for (const Case& spec : sweep.cases) add(case_id(spec));
  }
  return fmt::format("{:016x}", digest);
}

}  // namespace

std::string describe(const BudgetPair& pair) {
  const double excess = excess_of_gated(pair.plain, pair.gated);
  return fmt::format("plain {} = gated {}, {:+.1f}%", pair.plain, pair.gated, excess * 100);
}

std::vector<DeviceSelector> RunPlan::devices() const {
  std::vector<DeviceSelector> all;
  for (const Sweep& sweep : sweeps) all.insert(all.end(), sweep.devices.begin(), sweep.devices.end());
  return all;
}

std::vector<Case> RunPlan::cases(bool with_threads) const {
  std::vector<Case> all;
  for (const Sweep& sweep : sweeps) all.insert(all.end(), sweep.cases.begin(), sweep.cases.end());
  if (!with_threads) std::ranges::for_each(all, [](Case& spec) { spec.threads.reset(); });
  all = without_repeats(std::move(all));
  if (options.shard) {
    const std::set<Case> share = share_of(*options.shard, all, options.time_s);
    std::erase_if(all, [&](const Case& spec) { return !share.contains(spec); });
  }
  return all;
}

RunPlan make_run_plan(const Scenario& scenario, const Settings& flags) {
  RunPlan plan;
  plan.options = parse_run_options(flags.over(scenario.shared));
  double count = 0;
  std::map<std::string, std::vector<Case>> models;
  for (const Settings& sweep : scenario.sweeps.empty() ? std::vector<Settings>(1) : scenario.sweeps) {
    const Axes axes = with_defaults(parse_axes(flags.over(sweep.over(scenario.shared))));
    const std::vector<Case> model_blocks = load_blocks(axes, models);
    if (!model_blocks.empty()) refuse_shape_beside_model({&flags, &sweep, &scenario.shared}, model_blocks.front());
    count += case_count(axes, model_blocks);
    if (count > kMaxCases) {
      throw InputError(fmt::format("the axes multiply to {:.0f} cases, and the limit is {}; shorten a list or a range",
                                   count, kMaxCases));
    }
    add_sweep(plan, axes, model_blocks);
  }
  plan.pairs = without_repeats(std::move(plan.pairs));
  if (plan.options.shard) plan.options.shard->sweep = digest_of(plan.sweeps);
  return plan;
}

RunPlan plan_command(const std::optional<std::string>& scenario, const Settings& flags) {
  parse_axes(flags);  // after `--batch 1, 8` the fault is in the flag, not in a scenario named "8"
  const bool has_axis = std::ranges::any_of(all_keys(), [&](const Key& key) {
    return key.scope == Scope::axis && key.name != "device" && flags.find(key.name) != nullptr;
  });
  return make_run_plan(has_axis && !scenario ? Scenario() : load_scenario(scenario.value_or("quick")), flags);
}

}  // namespace ffnbench
