#include "record/spill_store.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "record/checksum.h"

namespace mrlocal::detail {

sys::File SpillStore::create_file() const {
  int descriptor = sys::call("open", [&] {
    return ::open(directory_.c_str(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
  });
  if (descriptor == -1 && errno == EOPNOTSUPP) {  // As on NFS.
    std::string path = directory_ + "/.mrlocal-spill-XXXXXX";
    descriptor = sys::call("mkstemp", [&] { return ::mkostemp(path.data(), O_CLOEXEC); });
    if (descriptor != -1) ::unlink(path.c_str());
  }
  if (descriptor == -1) sys::fail(Error::Kind::output, "create a spill file in", directory_);
  return {descriptor, directory_ + "/(spill file)", Error::Kind::output};
}

Frame SpillStore::write(std::string_view records, std::size_t writer) {
  Frame frame;
  frame.size = records.size();
  frame.checksum = checksum_of(records);
  {
    Slot& slot = slots_[writer % slots_.size()];
    const std::scoped_lock lock(slot.mutex);
    if (!slot.file) slot.file = std::make_shared<sys::File>(create_file());
    frame.file = slot.file;
    frame.offset = std::exchange(slot.size, slot.size + records.size());
  }
  frame.file->write_at(frame.offset, records);
  bytes_written_ += records.size();
  return frame;
}

}  // namespace mrlocal::detail
