#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "models/formula.h"
#include "spec/block_type.h"
#include "support/json_text.h"

namespace ffnbench {

// Works out the fields of a model type's entry for one config. A value that does not suit throws InputError, which
// names the keys that it came from.
class ConfigReader {
 public:
  // `config` and `type` must outlive the reader.
  ConfigReader(const Json& config, const Json& type, std::string source)
      : config_(config), type_(type), source_(std::move(source)) {}

  void go_to_layer(std::int64_t layer) { layer_ = layer; }

  bool has(const std::string& field) const { return !member_of(type_, field).is_null(); }
  Json value(const std::string& field);  // null if the entry lacks the field
  bool flag(const std::string& field);   // likewise false
  std::int64_t count(const std::string& field, std::int64_t least, std::int64_t most);
  BlockType block();

  // For a fault in the field that was last worked out.
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  Json look_up(const std::string& key);

  const Json& config_;
  const Json& type_;
  std::string source_;
  std::int64_t layer_ = 0;
  std::map<std::string, Formula> formulas_;
  std::string field_;
  std::map<std::string, std::string> keys_read_;  // for that field, with their values
};

}  // namespace ffnbench
