#include "record/frame.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>

#include "mrlocal/text.h"

namespace mrlocal::detail {

std::uint64_t checksum_of(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::string_view Frame::read(ByteBuffer& buffer) const {
  if (block) return {block->data() + offset, size};
  buffer.clear();
  char* const start = buffer.room(size);
  const std::string_view records(start, file->read_at(offset, {start, size}));
  if (records.size() != size || checksum_of(records) != checksum) {
    throw Error(Error::Kind::output, quote(file->name()) + " came back damaged; check that disk",
                file->name());
  }
  return records;
}

void Frame::discard() const {
  ::fallocate(file->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(offset), static_cast<off_t>(size));
}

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
