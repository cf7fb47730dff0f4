#include "mrlocal/stats.h"

#include <array>

namespace mrlocal {
namespace {

// Like operator[], but makes no string unless the key is new.
auto& find_or_add(auto& map, std::string_view key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : map[std::string(key)];
}

}  // namespace

std::string_view name_of(Phase phase) {
  constexpr std::array names = {"start", "map", "spill", "shuffle", "reduce", "commit"};
  return names[static_cast<std::size_t>(phase)];
}

std::int64_t& Counters::at(std::string_view group, std::string_view name) {
  return find_or_add(find_or_add(groups_, group), name);
}

std::int64_t Counters::get(std::string_view group, std::string_view name) const {
  const auto counters = groups_.find(group);
  if (counters == groups_.end()) return 0;
  const auto counter = counters->second.find(name);
  return counter == counters->second.end() ? 0 : counter->second;
}

Counters& Counters::operator+=(const Counters& other) {
  for (const auto& [group, counters] : other.groups_) {
    for (const auto& [name, value] : counters) at(group, name) += value;
  }
  return *this;
}

Totals& Totals::operator+=(const Totals& other) {
  for (const auto& [name, total] : total_names) this->*total += other.*total;
  return *this;
}

}  // namespace mrlocal
