// The devices of ffnbench-fake, which the command-line tests steer through the environment:
//   FAKE_FAULTS     "3=crash,5=hang" gives the cases of batch 3 and 5 those faults
//   FAKE_PASS_US    the time of a pass on fake:0; fake:1 takes half of it
//   FAKE_BANDWIDTH  "1e6,1e12" is what the first measurement of the ceiling finds, and then all later ones

#include <cstdlib>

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

std::unique_ptr<Device> make_device(const char* id, bool software, double speed) {
  const double pass_us = std::stod(std::string(variable("FAKE_PASS_US", "100"))) / speed;
  return std::make_unique<fake::FakeDevice>(fake::Script{
      .id = id,
      .software = software,
      .candidates = [=](const Case& spec) { return std::vector{fake::Candidate{pass_us, fault_for(spec)}}; },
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
