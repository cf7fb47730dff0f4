#include "input/transcode.h"

#include <unicode/ucnv.h>

#include <array>
#include <cstdint>
#include <utility>

#include "mrlocal/error.h"
#include "mrlocal/text.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

icu::LocalUConverterPointer open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  // Left alone, it would put U+FFFD for bad bytes, and so merge different words.
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (U_FAILURE(status)) {
    throw Error(Error::Kind::usage, "unknown encoding " + quote(encoding) +
                                        "; try gbk, gb18030, big5, shift_jis, latin1 or utf-16le");
  }
  return converter;
}

class Transcoder final : public ByteStream {
 public:
  Transcoder(Stream encoded, const std::string& encoding, std::string name)
      : encoded_(std::move(encoded)),
        encoding_(encoding),
        name_(std::move(name)),
        from_(open_converter(encoding)),
        to_(open_converter("UTF-8")) {}

  std::size_t read_some(std::span<char> buffer) override {
    char* out = buffer.data();
    char* const out_end = out + std::min(buffer.size(), mib);
    while (out == buffer.data() && !flushed_) {
      if (next_ == end_) refill();
      const bool is_last = next_ == end_;
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, out_end, &next_, end_, pivot_.data(),
                     &pivot_next_, &pivot_end_, pivot_.data() + pivot_.size(), /*reset=*/false,
                     /*flush=*/static_cast<UBool>(is_last), &status);
      if (status == U_BUFFER_OVERFLOW_ERROR) break;
      if (U_FAILURE(status)) fail();
      flushed_ = is_last;
    }
    return static_cast<std::size_t>(out - buffer.data());
  }

 private:
  void refill() {
    const std::size_t count = encoded_->read(bytes_);
    next_ = bytes_.data();
    end_ = next_ + count;
    bytes_read_ += count;
  }

  [[noreturn]] void fail() const {
    std::array<char, 32> invalid{};
    auto size = static_cast<std::int8_t>(invalid.size());
    UErrorCode status = U_ZERO_ERROR;
    ucnv_getInvalidChars(from_.getAlias(), invalid.data(), &size, &status);
    const std::uint64_t offset = bytes_read_ - static_cast<std::uint64_t>(end_ - next_ + size);
    throw Error(Error::Kind::input,
                to_text(quote(name_), ", offset ", offset, ": this is not valid ", encoding_,
                        "; the file is damaged, or needs another --encoding"),
                name_);
  }

  Stream encoded_;
  std::string encoding_;
  std::string name_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;

  std::array<char, 32 * kib> bytes_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::uint64_t bytes_read_ = 0;
  std::array<UChar, 4 * kib> pivot_;
  UChar* pivot_next_ = pivot_.data();
  UChar* pivot_end_ = pivot_.data();
  bool flushed_ = false;
};

}  // namespace

void check_encoding(const std::string& encoding) { open_converter(encoding); }

Stream transcode(Stream encoded, const std::string& encoding, const std::string& name) {
  return std::make_unique<Transcoder>(std::move(encoded), encoding, name);
}

}  // namespace mrlocal::detail
