#pragma once

#include <cstddef>
#include <map>
#include <type_traits>
#include <vector>

namespace ffnbench {

// The sets of items that have equal keys. The sets, and the items in each, are in order of appearance.
template <typename Item, typename KeyOf>
std::vector<std::vector<Item>> group_by(const std::vector<Item>& items, KeyOf key_of) {
  std::vector<std::vector<Item>> groups;
  std::map<std::invoke_result_t<KeyOf, const Item&>, std::size_t> index_of;
  for (const Item& item : items) {
    const auto [entry, is_new] = index_of.try_emplace(key_of(item), groups.size());
    (is_new ? groups.emplace_back() : groups[entry->second]).push_back(item);
  }
  return groups;
}

}  // namespace ffnbench
