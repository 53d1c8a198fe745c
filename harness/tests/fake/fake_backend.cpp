// The devices of ffnbench-fake, which the command-line tests steer through the environment:
//   FAKE_FAULTS     "3=crash,5=hang" gives the cases of batch 3 and 5 those faults, in their first candidate;
//                   "f32=crash" does so for a precision
//   FAKE_PASS_US    the time of a pass on fake:0; fake:1 takes half of it. "100/120" is two candidates, and
//                   "100,110" has workers take those times in turn; a fault in place of a time is that candidate's
//   FAKE_TURNS      a file that counts those turns: each worker that gets a case appends FAKE_MARK to it
//   FAKE_BANDWIDTH  "1e6,1e12" is what the first measurement of the ceiling finds, and then all later ones
//   FAKE_DEAD       a file: a crash on fake:0 creates it, and while it exists every case there crashes
//   FAKE_CHOICES    a file that gets the number of each candidate that is chosen, and a "p" for compiling ahead
//   FAKE_COMPILER   "crash" has compiling ahead crash
//   FAKE_PROBE      the fault of the fastest probe
//   FAKE_DRIVER     the version of the driver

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

fake::Fault fault_named(std::string_view name) {
  return magic_enum::enum_cast<fake::Fault>(name).value_or(fake::Fault::none);
}

void note_choice(const auto& mark) { std::ofstream(std::string(variable("FAKE_CHOICES", "")), std::ios::app) << mark; }

fake::Fault planned_fault(const Case& spec) {
  for (const std::string_view entry : split(variable("FAKE_FAULTS", ""), ',')) {
    const std::vector<std::string_view> parts = split(entry, '=');
    if (parts.front() == std::to_string(spec.batch) || parts.front() == name_of(spec.precision))
      return fault_named(parts.back());
  }
  return fake::Fault::none;
}

fake::Fault fault_for(const Case& spec, std::string_view device) {
  const fake::Fault fault = planned_fault(spec);
  const std::string dead(variable("FAKE_DEAD", ""));
  if (dead.empty()) return fault;
  if (device != "fake:0") return fake::Fault::none;
  if (fault == fake::Fault::crash) std::ofstream(dead) << "dead";
  return std::filesystem::exists(dead) ? fake::Fault::crash : fault;
}

std::size_t take_turn() {
  const std::string file(variable("FAKE_TURNS", ""));
  if (file.empty()) return 0;
  std::ofstream(file, std::ios::app) << variable("FAKE_MARK", ".");
  return std::filesystem::file_size(file) - 1;
}

std::vector<fake::Candidate> candidates_for(const Case& spec, std::string_view device, double speed) {
  static const std::size_t kTurn = take_turn();
  const std::vector<std::string_view> turns = split(variable("FAKE_PASS_US", "100"), ',');
  std::vector<fake::Candidate> candidates;
  for (const std::string_view pass_us : split(turns[kTurn % turns.size()], '/')) {
    const fake::Fault fault = fault_named(pass_us);
    candidates.push_back({(fault == fake::Fault::none ? std::stod(std::string(pass_us)) : 50) / speed, fault});
  }
  if (const fake::Fault fault = fault_for(spec, device); fault != fake::Fault::none) candidates.front().fault = fault;
  return candidates;
}

std::unique_ptr<Device> make_device(const char* id, bool software, double speed) {
  const std::string driver(variable("FAKE_DRIVER", ""));
  return std::make_unique<fake::FakeDevice>(
      fake::Script{.id = id,
                   .software = software,
                   .driver = driver.empty() ? std::nullopt : std::optional(driver),
                   .candidates = [=](const Case& spec) { return candidates_for(spec, id, speed); },
                   .bytes_per_s =
                       [asked = false]() mutable {
                         const std::vector<std::string_view> rates = split(variable("FAKE_BANDWIDTH", "1e12"), ',');
                         return std::stod(std::string(std::exchange(asked, true) ? rates.back() : rates.front()));
                       },
                   .on_choice = [](std::size_t index) { note_choice(index); },
                   .on_preparing =
                       [] {
                         note_choice('p');
                         if (variable("FAKE_COMPILER", "") == "crash") std::abort();
                       },
                   .fastest_probe = fault_named(variable("FAKE_PROBE", ""))});
}

}  // namespace

std::vector<std::unique_ptr<Device>> open_devices() {
  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(make_device("fake:0", false, 1));
  devices.push_back(make_device("fake:1", false, 2));
  devices.push_back(make_device("fake:2", true, 0.01));
  unusable_devices["fake:7"] = "it lacks a clock";
  return devices;
}

}  // namespace ffnbench
