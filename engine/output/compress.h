// Compresses one part, or one stream, with the help of workers that have nothing else to do.
//
// The text is cut into blocks at fixed offsets, and each is compressed by itself. So the bytes that
// come out depend neither on the threads nor on how the text was cut into writes. The blocks make
// one gzip or zlib stream, a series of bzip2 streams, a series of zstd frames, or Hadoop's blocks.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrlocal/detail/bytes.h"
#include "output/encoder.h"
#include "runtime/job_context.h"

namespace mrlocal::detail {

// What ends a gzip or zlib stream. With another codec it is empty.
class Trailer {
 public:
  explicit Trailer(Compression compression);

  void add(std::string_view text);
  bool is_empty() const { return size_ == 0; }
  std::string bytes() const;

 private:
  Compression compression_;
  std::uint32_t checksum_;
  std::uint64_t size_ = 0;
};

// Appends `bytes` as one whole stream. REQUIRES: `compression` is not `none`.
void append_compressed(Compression compression, std::string_view bytes, ByteBuffer& out);

class Compressor final : public Encoder {
 public:
  // Passes what the job's codec makes of the text, or with none the text itself, to `write`. Up to
  // `open_at_once` compressors share the memory that is planned for them.
  Compressor(JobContext& context, std::size_t open_at_once, Write write);

  // How many blocks that memory has room for. Every open compressor takes one at least.
  static std::size_t blocks_at_once(const JobContext& context);

  void write(std::string_view text) override;
  void finish() override;

 private:
  // Compresses all that is held. Unless `is_last`, that is whole blocks.
  void compress(bool is_last);
  void write_unwritten();

  WorkerPool& workers_;
  Compression compression_;
  Write write_;
  std::size_t most_blocks_;
  ByteBuffer held_;
  std::vector<ByteBuffer> unwritten_;  // The blocks of the last round.
  Trailer trailer_;                    // Of the text before `held_`.
};

}  // namespace mrlocal::detail
