#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "mrlocal/options.h"

namespace mrlocal::detail {

class Compressor {
 public:
  using Write = std::function<void(std::string_view)>;

  // Passes the compressed bytes to `write`. They do not depend on how the input was cut up.
  static std::unique_ptr<Compressor> make(Compression compression, Write write);
  virtual ~Compressor() = default;

  virtual void write(std::string_view bytes) = 0;
  virtual void finish() = 0;
};

}  // namespace mrlocal::detail
