// For `count` and `wordcount`, which skip the lines that lack a field and say how many there were.

#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "tables/table_input.h"

namespace mrlocal::tables {

// Thread-safe. Copies share their findings.
class MissingFields {
 public:
  // Makes the job that gets these options warn of such lines, or fail if no line has the fields.
  MissingFields(const TableJob& job, Options& options);

  // Whether the row has all its fields. If not, it is counted.
  bool is_whole(const Row& row, Context& out) const {
    for (std::size_t field = 0; field < row.size(); ++field) {
      if (!row.has(field) && (field >= first_key_ || row.layout().format != TableFormat::jsonl))
        return note(row, out), false;
    }
    return true;
  }

 private:
  struct Example {
    std::atomic_flag found;
    std::string place;
  };

  void note(const Row& row, Context& out) const;

  std::size_t first_key_;
  std::shared_ptr<Example> example_ = std::make_shared<Example>();
};

}  // namespace mrlocal::tables
