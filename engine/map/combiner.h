// One worker's combiner. A batch is hashed, probed and folded, each in a loop of its own.

#pragma once

#include <cstddef>
#include <cstdint>

#include "map/long_table.h"
#include "map/record_writer.h"
#include "map/repetition.h"
#include "map/short_table.h"

namespace mrlocal::detail {

class Combiner {
 public:
  Combiner(const Program& program, RecordWriter& writer, Control& control, Totals& totals);

  // Returns false if it left the batch alone, because its values cannot be folded in place or
  // because combining does not pay.
  bool combine(Batch& batch);
  // Leaves all records in the pile.
  void flush();

  // An estimate.
  std::uint64_t distinct_keys() const { return repetition_.distinct_keys(); }

 private:
  void sample(std::size_t hashes);

  const Program& program_;
  Totals& totals_;
  KeyColumns keys_;
  Repetition repetition_;
  ShortTable short_table_;
  LongTable long_table_;
};

}  // namespace mrlocal::detail
