#include "mrlocal/temporary_directory.h"

#include <cstdlib>
#include <filesystem>

#include "runtime/system.h"

namespace mrlocal {

namespace fs = std::filesystem;

TemporaryDirectory::TemporaryDirectory()
    : path_(fs::absolute(fs::temp_directory_path() / "mrlocal-XXXXXX")) {
  if (::mkdtemp(path_.data()) == nullptr) detail::sys::fail(Error::Kind::output, "create", path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace mrlocal
