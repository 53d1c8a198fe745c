#include "cpu/device/topology.h"

#include <fmt/format.h>
#include <hwloc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>
#include <stdexcept>

#include "support/text.h"

namespace ffnbench::cpu {
namespace {

CoreKind kind_of(hwloc_topology_t topology, hwloc_obj_t processor) {
  CoreKind kind;
  unsigned count = 0;
  hwloc_info_s* facts = nullptr;
  const int index = hwloc_cpukinds_get_by_cpuset(topology, processor->cpuset, 0);
  if (index < 0 || hwloc_cpukinds_get_info(topology, index, nullptr, nullptr, &count, &facts, 0) != 0) return kind;
  for (unsigned i = 0; i < count; ++i) {
    const std::string_view name = facts[i].name;
    if (name == "CoreType") kind.type = facts[i].value;
    if (name == "FrequencyMaxMHz") kind.max_mhz = std::strtol(facts[i].value, nullptr, 10);
  }
  return kind;
}

std::string fact_about(hwloc_obj_t object, const char* name) {
  for (; object != nullptr; object = object->parent) {
    if (const char* value = hwloc_obj_get_info_by_name(object, name)) return std::string(trim(value));
  }
  return "unknown";
}

}  // namespace

std::vector<bool> of_fastest_kind(const std::vector<CoreKind>& kinds) {
  // Equal cores of one chip are binned a few percent apart, and hwloc may then list them as different kinds.
  constexpr long kSameKindPercent = 85;
  const CoreKind& fastest = *std::ranges::max_element(
      kinds, {}, [](const CoreKind& kind) { return std::pair(kind.type != "IntelAtom", kind.max_mhz); });
  std::vector<bool> marks;
  marks.reserve(kinds.size());
  for (const CoreKind& kind : kinds) {
    marks.push_back(kind.type == fastest.type && 100 * kind.max_mhz >= kSameKindPercent * fastest.max_mhz);
  }
  return marks;
}

Topology read_topology(const std::vector<int>& allowed_cpus, std::optional<double> quota) {
  hwloc_topology_t machine = nullptr;
  hwloc_topology_init(&machine);
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(machine, hwloc_topology_destroy);
  if (hwloc_topology_load(machine) != 0) throw std::runtime_error("hwloc cannot read this machine's topology");

  Topology topology{.name = {}, .hardware_id = {}, .processors = {}, .quota = quota};
  std::vector<CoreKind> kinds;
  std::set<hwloc_obj_t> cores;
  for (hwloc_obj_t unit = nullptr; (unit = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_PU, unit)) != nullptr;) {
    Processor processor{.os_index = static_cast<int>(unit->os_index)};
    if (std::ranges::count(allowed_cpus, processor.os_index) == 0) continue;
    for (hwloc_obj_t above = unit->parent; above != nullptr; above = above->parent) {
      if (above->type == HWLOC_OBJ_CORE) processor.first_in_core = cores.insert(above).second;
      if (hwloc_obj_type_is_dcache(above->type) != 0) {
        processor.cache_id = above->gp_index;
        processor.cache_bytes = static_cast<std::int64_t>(above->attr->cache.size);
      }
    }
    if (topology.processors.empty()) {
      // Virtual machines give whole families one name, such as "AMD EPYC".
      topology.name = fact_about(unit, "CPUModel");
      topology.hardware_id = fmt::format("{} (family {}, model {})", topology.name, fact_about(unit, "CPUFamilyNumber"),
                                         fact_about(unit, "CPUModelNumber"));
    }
    topology.processors.push_back(processor);
    kinds.push_back(kind_of(machine, unit));
  }
  if (kinds.empty()) throw std::runtime_error("hwloc sees none of the CPUs that this process may use");
  const std::vector<bool> fastest = of_fastest_kind(kinds);
  for (std::size_t i = 0; i < kinds.size(); ++i) topology.processors[i].fastest_kind = fastest[i];
  std::ranges::stable_sort(topology.processors, std::greater(), [](const Processor& processor) {
    return std::pair(processor.first_in_core, processor.fastest_kind);
  });
  return topology;
}

int Topology::max_threads() const {
  const auto count = static_cast<int>(processors.size());
  return quota ? std::clamp(static_cast<int>(*quota), 1, count) : count;
}

int Topology::default_threads() const {
  const auto fast_cores = std::ranges::count_if(
      processors, [](const Processor& processor) { return processor.first_in_core && processor.fastest_kind; });
  return std::min(static_cast<int>(fast_cores), max_threads());
}

std::optional<std::int64_t> Topology::cache_bytes(int threads) const {
  std::set<std::uint64_t> counted;
  std::int64_t total = 0;
  for (int i = 0; i < threads; ++i) {
    if (processors[i].cache_bytes == 0) return std::nullopt;
    if (counted.insert(processors[i].cache_id).second) total += processors[i].cache_bytes;
  }
  return total;
}

}  // namespace ffnbench::cpu
