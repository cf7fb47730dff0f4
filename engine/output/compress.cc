#include "output/compress.h"

#include <bzlib.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "mrlocal/error.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

using namespace std::string_view_literals;

void require(bool succeeded) {
  if (!succeeded) throw Error(Error::Kind::limit, "Cannot allocate memory to compress the output");
}

std::uint8_t* unsigned_bytes(const char* bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes));
}

// Each of these compresses one block into `out`, and returns the size that it has there.

// A full flush ends the block on a byte boundary, so that the next can follow in the same stream.
std::size_t deflate_block(std::string_view text, std::span<char> out, bool is_last) {
  const auto tables = std::make_unique_for_overwrite<std::uint8_t[]>(ISAL_DEF_LVL2_DEFAULT);
  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  stream.level = 2;
  stream.level_buf = tables.get();
  stream.level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  stream.flush = FULL_FLUSH;
  stream.end_of_stream = is_last;
  stream.next_in = unsigned_bytes(text.data());
  stream.avail_in = static_cast<std::uint32_t>(text.size());
  stream.next_out = unsigned_bytes(out.data());
  stream.avail_out = static_cast<std::uint32_t>(out.size());
  require(isal_deflate_stateless(&stream) == COMP_OK);
  return out.size() - stream.avail_out;
}

std::size_t bzip2_block(std::string_view text, std::span<char> out, bool /*is_last*/) {
  auto size = static_cast<unsigned>(out.size());
  require(BZ2_bzBuffToBuffCompress(out.data(), &size, const_cast<char*>(text.data()),
                                   static_cast<unsigned>(text.size()), 9, 0, 0) == BZ_OK);
  return size;
}

std::size_t zstd_block(std::string_view text, std::span<char> out, bool /*is_last*/) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state(ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx);
  require(state != nullptr);
  ZSTD_CCtx_setParameter(state.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t size =
      ZSTD_compress2(state.get(), out.data(), out.size(), text.data(), text.size());
  require(ZSTD_isError(size) == 0);
  return size;
}

// Hadoop reads a chunk into a buffer of 256 KiB, which it must fit both compressed and not.
constexpr std::size_t hadoop_chunk = 192 * kib;

template <Compression compression>
std::size_t hadoop_blocks(std::string_view text, std::span<char> out, bool /*is_last*/) {
  char* end = out.data();
  for (std::size_t start = 0; start < text.size(); start += hadoop_chunk) {
    const std::string_view chunk = text.substr(start, hadoop_chunk);
    std::size_t size = 0;
    if constexpr (compression == Compression::snappy) {
      snappy::RawCompress(chunk.data(), chunk.size(), end + 8, &size);
    } else {
      const auto count = static_cast<int>(chunk.size());
      size = static_cast<std::size_t>(
          LZ4_compress_default(chunk.data(), end + 8, count, LZ4_compressBound(count)));
    }
    store(end, swap_bytes(static_cast<std::uint32_t>(chunk.size())));
    store(end + 4, swap_bytes(static_cast<std::uint32_t>(size)));
    end += 8 + size;
  }
  return static_cast<std::size_t>(end - out.data());
}

struct Codec {
  std::size_t (*compress)(std::string_view text, std::span<char> out, bool is_last);
  std::size_t block_size;
  std::size_t memory_per_block;  // For the text, two results and the codec's own state.
  std::string_view header;
};

Codec codec_of(Compression compression) {
  switch (compression) {
    case Compression::bzip2:  // A little under its own blocks' 900,000 bytes: long runs may grow.
      return {bzip2_block, 890'000, 10 * mib, ""};
    case Compression::zstd:
      return {zstd_block, mib, 4 * mib, ""};
    case Compression::snappy:
      return {hadoop_blocks<Compression::snappy>, hadoop_chunk, mib, ""};
    case Compression::lz4:
      return {hadoop_blocks<Compression::lz4>, hadoop_chunk, mib, ""};
    case Compression::deflate:
      return {deflate_block, 256 * kib, mib, "\x78\x5E"};
    default:
      return {deflate_block, 256 * kib, mib, "\x1F\x8B\x08\0\0\0\0\0\0\xFF"sv};
  }
}

void append_block(const Codec& codec, std::string_view block, bool is_last, ByteBuffer& out) {
  const std::size_t most = block.size() + block.size() / 5 + kib;
  char* const start = out.room(most);
  out.set_end(start + codec.compress(block, {start, most}, is_last));
}

}  // namespace

Trailer::Trailer(Compression compression)
    : compression_(compression), checksum_(compression == Compression::deflate ? 1 : 0) {}

void Trailer::add(std::string_view text) {
  if (compression_ == Compression::gzip)
    checksum_ = crc32_gzip_refl(checksum_, unsigned_bytes(text.data()), text.size());
  if (compression_ == Compression::deflate)
    checksum_ = isal_adler32(checksum_, unsigned_bytes(text.data()), text.size());
  size_ += text.size();
}

std::string Trailer::bytes() const {
  const auto word = [](std::uint32_t number) {
    return std::string(reinterpret_cast<const char*>(&number), sizeof number);
  };
  if (compression_ == Compression::deflate) return word(swap_bytes(checksum_));
  if (compression_ == Compression::gzip)
    return word(checksum_) + word(static_cast<std::uint32_t>(size_));
  return {};
}

void append_compressed(Compression compression, std::string_view bytes, ByteBuffer& out) {
  const Codec codec = codec_of(compression);
  Trailer trailer(compression);
  trailer.add(bytes);
  out.append(codec.header);
  append_block(codec, bytes, true, out);
  out.append(trailer.bytes());
}

Compressor::Compressor(JobContext& context, std::size_t open_at_once, Write write)
    : workers_(context.workers()),
      compression_(context.options().compression),
      write_(std::move(write)),
      trailer_(compression_) {
  // With several blocks each, workers seldom wait long for the last block of a round.
  constexpr std::size_t blocks_per_worker = 8;
  most_blocks_ = std::clamp<std::size_t>(blocks_at_once(context) / open_at_once, 1,
                                         blocks_per_worker * workers_.limit());
}

std::size_t Compressor::blocks_at_once(const JobContext& context) {
  const Compression compression = context.options().compression;
  if (compression == Compression::none) return max_reducers;
  return context.plan().compression / codec_of(compression).memory_per_block;
}

void Compressor::write(std::string_view text) {
  if (compression_ == Compression::none) return write_(text);
  const std::size_t round_size = most_blocks_ * codec_of(compression_).block_size;
  while (!text.empty()) {
    const std::string_view fits = text.substr(0, round_size - held_.size());
    held_.append(fits);
    text.remove_prefix(fits.size());
    if (held_.size() == round_size) compress(false);
  }
}

void Compressor::compress(bool is_last) {
  const Codec codec = codec_of(compression_);
  const std::string_view text(held_.room(0) - held_.size(), held_.size());
  if (trailer_.is_empty()) write_(codec.header);
  std::vector<ByteBuffer> blocks(text.size() / codec.block_size + is_last);
  // What only one worker can do is the first step of the loop, so that the others need not wait.
  workers_.for_each_helped(1 + blocks.size(), [&](std::size_t step) {
    if (step == 0) {
      write_unwritten();
      return trailer_.add(text);
    }
    const std::string_view block = text.substr((step - 1) * codec.block_size, codec.block_size);
    append_block(codec, block, is_last && step == blocks.size(), blocks[step - 1]);
  });
  unwritten_ = std::move(blocks);
  held_.clear();
}

void Compressor::write_unwritten() {
  for (const ByteBuffer& block : std::exchange(unwritten_, {})) write_(block.view());
}

void Compressor::finish() {
  if (compression_ == Compression::none) return;
  compress(true);
  write_unwritten();
  write_(trailer_.bytes());
}

}  // namespace mrlocal::detail
