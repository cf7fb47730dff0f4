#include "spark/wire.h"

#include <algorithm>

#include "mrlocal/text.h"
#include "record/checksum.h"
#include "runtime/units.h"

namespace mrlocal::detail::spark {
namespace {

std::string_view bytes_of(const BlockHeader& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

std::uint64_t block_checksum(BlockHeader header, std::string_view bytes) {
  header.checksum = checksum_of(bytes);
  return checksum_of(bytes_of(header));
}

[[noreturn]] void fail(const sys::File& file, std::string_view problem) {
  throw Error(Error::Kind::input, to_text("a block of ", quote(file.name()), " is ", problem),
              file.name());
}

// The buffer grows as bytes come, so that a corrupt size allocates nothing.
void read_exactly(const sys::File& file, std::size_t size, ByteBuffer& buffer) {
  for (buffer.clear(); buffer.size() < size;) {
    const std::size_t wanted = std::min(size - buffer.size(), mib);
    char* const start = buffer.room(wanted);
    const std::size_t count = file.read_some({start, wanted});
    if (count == 0) fail(file, "cut short");
    buffer.set_end(start + count);
  }
}

}  // namespace

void write_block(const sys::File& file, std::size_t part, std::uint64_t tag,
                 std::string_view bytes) {
  BlockHeader header{static_cast<std::uint32_t>(part), static_cast<std::uint32_t>(bytes.size()),
                     tag};
  header.checksum = block_checksum(header, bytes);
  file.write(bytes_of(header));
  file.write(bytes);
}

void write_end(const sys::File& file) { file.write(bytes_of({})); }

std::optional<BlockHeader> read_block(const sys::File& file, ByteBuffer& buffer) {
  read_exactly(file, sizeof(BlockHeader), buffer);
  if (buffer.view() == bytes_of({})) return std::nullopt;
  const auto header = load<BlockHeader>(buffer.data());
  read_exactly(file, header.size, buffer);
  if (block_checksum(header, buffer.view()) != header.checksum) fail(file, "corrupt");
  return header;
}

}  // namespace mrlocal::detail::spark
