#include "tables/row_list.h"

#include <cerrno>
#include <system_error>

#include "mrlocal/error.h"
#include "mrlocal/temporary_directory.h"

namespace mrlocal::tables {

void RowList::spill(const std::string& directory) {
  if (blocks_++ == 0) {
    const TemporaryDirectory gone_at_once(directory);
    file_.open(gone_at_once.path() + "/rows", std::ios::in | std::ios::out | std::ios::trunc);
  }
  const std::size_t size = held_.size();
  file_.write(reinterpret_cast<const char*>(&size), sizeof size) << held_ << std::flush;
  check();
  held_.clear();
}

std::string_view RowList::read(std::size_t block) {
  if (block == 0) file_.seekg(0);
  std::size_t size = 0;
  file_.read(reinterpret_cast<char*>(&size), sizeof size);
  block_.resize(size);
  file_.read(block_.data(), static_cast<std::streamsize>(size));
  check();
  return block_;
}

void RowList::check() const {
  if (file_) return;
  throw Error(Error::Kind::output, "cannot keep the rows of one key in a temporary file: " +
                                       std::generic_category().message(errno) + "; see --temp-dir");
}

}  // namespace mrlocal::tables
