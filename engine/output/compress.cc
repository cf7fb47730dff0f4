#include "output/compress.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "mrlocal/detail/bytes.h"
#include "mrlocal/error.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw Error(Error::Kind::limit, "Cannot allocate memory to compress the output");
}

// A codec's `encode` shortens `in` and `out`, and returns whether it has no more to give for now.

template <std::uint16_t wrapper>
class Deflate {
 public:
  Deflate() {
    isal_deflate_init(&state_);
    state_.gzip_flag = wrapper;
    state_.level = 2;
    state_.level_buf = tables_.data();
    state_.level_buf_size = static_cast<std::uint32_t>(tables_.size());
  }
  bool encode(std::span<char>& in, std::span<char>& out, bool is_last) {
    state_.next_in = reinterpret_cast<std::uint8_t*>(in.data());
    state_.avail_in = static_cast<std::uint32_t>(in.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = static_cast<std::uint32_t>(out.size());
    state_.end_of_stream = is_last;
    require(isal_deflate(&state_) == COMP_OK);
    in = in.last(state_.avail_in);
    out = out.last(state_.avail_out);
    return is_last ? state_.internal_state.state == ZSTATE_END : in.empty();
  }

 private:
  isal_zstream state_{};
  alignas(64) std::array<std::uint8_t, ISAL_DEF_LVL2_DEFAULT> tables_{};
};

class Bzip {
 public:
  Bzip() { require(BZ2_bzCompressInit(&state_, 9, 0, 0) == BZ_OK); }
  ~Bzip() { BZ2_bzCompressEnd(&state_); }
  bool encode(std::span<char>& in, std::span<char>& out, bool is_last) {
    state_.next_in = in.data();
    state_.avail_in = static_cast<unsigned>(in.size());
    state_.next_out = out.data();
    state_.avail_out = static_cast<unsigned>(out.size());
    const int result = BZ2_bzCompress(&state_, is_last ? BZ_FINISH : BZ_RUN);
    require(result >= 0);
    in = in.last(state_.avail_in);
    out = out.last(state_.avail_out);
    return is_last ? result == BZ_STREAM_END : in.empty();
  }

 private:
  bz_stream state_{};
};

class Zstd {
 public:
  Zstd() {
    require(state_ != nullptr);
    ZSTD_CCtx_setParameter(state_, ZSTD_c_checksumFlag, 1);
  }
  ~Zstd() { ZSTD_freeCCtx(state_); }
  bool encode(std::span<char>& in, std::span<char>& out, bool is_last) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t left =
        ZSTD_compressStream2(state_, &to, &from, is_last ? ZSTD_e_end : ZSTD_e_continue);
    require(ZSTD_isError(left) == 0);
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    return is_last ? left == 0 : in.empty();
  }

 private:
  ZSTD_CCtx* state_ = ZSTD_createCCtx();
};

// Feeds the codec in portions of one size, since where they end can change its output.
template <class Codec>
class Portioned final : public Compressor {
 public:
  explicit Portioned(Write write) : write_(std::move(write)) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const std::string_view fits = bytes.substr(0, portion - in_.size());
      in_.append(fits);
      bytes.remove_prefix(fits.size());
      if (in_.size() == portion) encode(false);
    }
  }
  void finish() override { encode(true); }

 private:
  static constexpr std::size_t portion = 256 * kib;

  void encode(bool is_last) {
    std::span<char> in(in_.room(0) - in_.size(), in_.size());
    for (bool done = false; !done;) {
      std::span<char> out(out_.room(portion), portion);
      done = codec_.encode(in, out, is_last);
      write_({out_.data(), out.data()});
    }
    in_.clear();
  }

  Codec codec_;
  Write write_;
  ByteBuffer in_;
  ByteBuffer out_;
};

class Uncompressed final : public Compressor {
 public:
  explicit Uncompressed(Write write) : write_(std::move(write)) {}
  void write(std::string_view bytes) override { write_(bytes); }
  void finish() override {}

 private:
  Write write_;
};

}  // namespace

std::unique_ptr<Compressor> Compressor::make(Compression compression, Write write) {
  switch (compression) {
    case Compression::gzip:
      return std::make_unique<Portioned<Deflate<IGZIP_GZIP>>>(std::move(write));
    case Compression::deflate:
      return std::make_unique<Portioned<Deflate<IGZIP_ZLIB>>>(std::move(write));
    case Compression::bzip2:
      return std::make_unique<Portioned<Bzip>>(std::move(write));
    case Compression::zstd:
      return std::make_unique<Portioned<Zstd>>(std::move(write));
    case Compression::none:
      break;
  }
  return std::make_unique<Uncompressed>(std::move(write));
}

}  // namespace mrlocal::detail
