#pragma once

#include <string>
#include <vector>

#include "results/result_file.h"
#include "scenario/settings.h"
#include "support/enum_name.h"

// What the commands that read results have in common. These throw InputError.
namespace ffnbench {

// The results that pass the axis flags, of which there is at least one. Says on stderr if a run lacks parts.
std::vector<LoadedResults> load_filtered(const std::vector<std::string>& arguments, const Settings& flags);

// Where `setting` stands among `names`, in which "_" is typed as "-".
std::size_t find_format(const Setting& setting, std::vector<std::string> names);

template <typename Format>
Format parse_format(const Setting& setting) {
  constexpr auto kNames = magic_enum::enum_names<Format>();
  return magic_enum::enum_value<Format>(find_format(setting, {kNames.begin(), kNames.end()}));
}

}  // namespace ffnbench
