// The devices of ffnbench-fake, which the command-line tests steer through the environment:
//   FAKE_FAULTS     "3=crash,5=hang" gives the cases of batch 3 and 5 those faults, in their first candidate
//   FAKE_PASS_US    the time of a pass on fake:0; fake:1 takes half of it. "100/120" is two candidates, and
//                   "100,110" has workers take those times in turn
//   FAKE_TURNS      a file that counts those turns: each worker that gets a case appends FAKE_MARK to it
//   FAKE_BANDWIDTH  "1e6,1e12" is what the first measurement of the ceiling finds, and then all later ones

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/enum_name.h"
#include "support/text.h"
#include "tests/fake/fake_device.h"

namespace ffnbench {
namespace {

std::string_view variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

fake::Fault fault_for(const Case& spec) {
  for (const std::string_view entry : split(variable("FAKE_FAULTS", ""), ',')) {
    const std::vector<std::string_view> parts = split(entry, '=');
    if (parts.front() == std::to_string(spec.batch))
      return magic_enum::enum_cast<fake::Fault>(parts.back()).value_or(fake::Fault::none);
  }
  return fake::Fault::none;
}

std::size_t take_turn() {
  const std::string file(variable("FAKE_TURNS", ""));
  if (file.empty()) return 0;
  std::ofstream(file, std::ios::app) << variable("FAKE_MARK", ".");
  return std::filesystem::file_size(file) - 1;
}

std::vector<fake::Candidate> candidates_for(const Case& spec, double speed) {
  static const std::size_t kTurn = take_turn();
  const std::vector<std::string_view> turns = split(variable("FAKE_PASS_US", "100"), ',');
  std::vector<fake::Candidate> candidates;
  for (const std::string_view pass_us : split(turns[kTurn % turns.size()], '/')) {
    candidates.push_back({std::stod(std::string(pass_us)) / speed});
  }
  candidates.front().fault = fault_for(spec);
  return candidates;
}

std::unique_ptr<Device> make_device(const char* id, bool software, double speed) {
  return std::make_unique<fake::FakeDevice>(
      fake::Script{.id = id,
                   .software = software,
                   .candidates = [=](const Case& spec) { return candidates_for(spec, speed); },
                   .bytes_per_s =
                       [asked = false]() mutable {
                         const std::vector<std::string_view> rates = split(variable("FAKE_BANDWIDTH", "1e12"), ',');
                         return std::stod(std::string(std::exchange(asked, true) ? rates.back() : rates.front()));
                       }});
}

}  // namespace

std::vector<std::unique_ptr<Device>> open_devices() {
  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(make_device("fake:0", false, 1));
  devices.push_back(make_device("fake:1", false, 2));
  devices.push_back(make_device("fake:2", true, 0.01));
  return devices;
}

}  // namespace ffnbench
