#include "models/config_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "models/config_file.h"
#include "models/tables.h"
#include "support/input_error.h"

namespace ffnbench {

Json ConfigReader::value(const std::string& field) {
  field_ = field;
  keys_read_.clear();
  const Json& written = member_of(type_, field);
  if (!written.is_string()) return written;
  const Formula& formula = formulas_.try_emplace(field, std::string_view(written.get_string())).first->second;
  try {
    return formula.evaluate([this](const std::string& key) { return look_up(key); });
  } catch (const BadValue& error) {
    refuse(error.what());
  }
}

bool ConfigReader::flag(const std::string& field) {
  const Json found = value(field);
  if (found.is_string() || found.is_structured()) refuse("true or false is needed, without quotes");
  return is_true(found);
}

std::int64_t ConfigReader::count(const std::string& field, std::int64_t least, std::int64_t most) {
  const Json found = value(field);
  const double number = number_in(found).value_or(std::nan(""));
  if (number != std::floor(number) || number < static_cast<double>(least) || number > static_cast<double>(most)) {
    refuse(fmt::format("a whole number from {} to {} is needed{}", least, most,
                       found.is_string() ? ", without quotes" : ""));
  }
  return static_cast<std::int64_t>(number);
}

BlockType ConfigReader::block() {
  const bool gated = flag("gated");
  const std::optional<BlockType> found = block_with(value("activation"), gated);
  if (!found) refuse(fmt::format("ffnbench has no {} block with that activation", gated ? "gated" : "plain"));
  return *found;
}

void ConfigReader::refuse(std::string_view problem) const {
  std::vector<std::string> keys;
  keys.reserve(keys_read_.size());
  for (const auto& [key, shown] : keys_read_) keys.push_back(fmt::format("\"{}\": {}", key, shown));
  throw InputError(
      fmt::format("{}: cannot tell `{}` from {}: {}; correct the file, or time a block of your choice "
                  "with --d, --hidden, --block and --bias",
                  source_, field_, fmt::join(keys, ", "), problem));
}

// A key that is there as null stays null: only one that is left out has its default.
Json ConfigReader::look_up(const std::string& key) {
  if (key == "layer") return layer_;
  const Json* found = find_value(config_, key);
  if (found == nullptr) found = find_value(type_, "defaults." + key);
  if (found == nullptr) {
    keys_read_[key] = "(missing)";
    return nullptr;
  }
  keys_read_[key] = excerpt(*found);
  // Every layer reads the value again, so a large one would take long.
  constexpr std::size_t kMaxBytes = 16384;
  if (print_json(*found).size() > kMaxBytes) {
    refuse(fmt::format("the value is longer than the limit of {} bytes", kMaxBytes));
  }
  return *found;
}

}  // namespace ffnbench
