#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ffnbench::cpu {

// One logical CPU.
struct Processor {
  int os_index = 0;
  bool first_in_core = true;     // false for the further hardware threads of a core
  bool fastest_kind = true;      // false for the efficiency cores of a hybrid chip
  std::uint64_t cache_id = 0;    // of its last-level cache
  std::int64_t cache_bytes = 0;  // 0 if unknown
};

// The part of the machine that this process may use.
struct Topology {
  std::string name;
  std::string hardware_id;
  // In the order in which threads are placed: fast cores, slow cores, and then their second hardware threads.
  std::vector<Processor> processors;
  std::optional<double> quota;  // in CPUs

  int default_threads() const;
  int max_threads() const;
  std::optional<std::int64_t> cache_bytes(int threads) const;
};

struct CoreKind {
  std::string type;  // such as "IntelAtom"; empty where the processor does not say
  long max_mhz = 0;
};

std::vector<bool> of_fastest_kind(const std::vector<CoreKind>& kinds);

Topology read_topology(const std::vector<int>& allowed_cpus, std::optional<double> quota);

}  // namespace ffnbench::cpu
