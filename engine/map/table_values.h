// What a table holds beside each key: a flat value, or something of the engine's own, such as the
// address of a state.

#pragma once

#include <cstdint>

#include "mrlocal/detail/program.h"

namespace mrlocal::detail {

struct TableValues : ValueLayout {
  template <class T>
  static TableValues of_engine() {
    return {{true, sizeof(T)}, true};
  }
  static TableValues of_combiner(const Program::Shape& shape) {
    return shape.states != nullptr ? of_engine<std::uintptr_t>() : TableValues{shape.layout, false};
  }

  bool start_as_zeros;  // If not, a new key's is the value that it came with.
};

}  // namespace mrlocal::detail
