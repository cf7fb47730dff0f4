// Writes the fields of a join's RIGHT after a row of its LEFT, in LEFT's format. Thread-safe.

#pragma once

#include <array>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "mrlocal/table.h"

namespace mrlocal::tables {

class Appender {
 public:
  struct Side {
    TableLayout layout;
    std::set<std::string, std::less<>> names;  // In its header, or in any of its JSON lines.
  };

  // Set `escapes` if LEFT has backslashes as MySQL writes them.
  Appender(const Side& left, const Side& right, bool escapes);

  bool writes_json() const { return left_.format == TableFormat::jsonl; }
  // `field` counts those that TableSyntax::adds_rest gives, from 0.
  void append(std::string& row, std::size_t field, std::string_view cell) const;
  // What follows a row that has no match.
  std::string nothing() const;
  std::string header() const;

 private:
  std::string_view renamed(std::string_view name) const;
  std::string name(std::size_t field) const;
  void append_json(std::string& row, std::size_t field, std::string_view cell) const;

  TableLayout left_;
  TableLayout right_;
  bool escapes_;
  absl::flat_hash_map<std::string, std::string> new_names_;  // For those that LEFT has too.
  std::vector<std::string> members_;       // What stands before each field's value in JSON.
  std::array<bool, 256> is_special_ = {};  // The bytes for which a cell needs quotes.
};

}  // namespace mrlocal::tables
