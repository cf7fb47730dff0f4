#include "mrlocal/detail/record.h"

#include "mrlocal/error.h"
#include "mrlocal/text.h"

namespace mrlocal::detail {

void Record::refuse(std::size_t size, std::size_t limit, std::string_view file) {
  throw Error(Error::Kind::limit,
              to_text(file.empty() ? "" : quote(file) + ": ", "a record of ", size_text(size),
                      " or more is past the limit of ", size_text(limit),
                      " (an eighth of --memory, and at most ", size_text(max_size), ")"),
              std::string(file));
}

}  // namespace mrlocal::detail
