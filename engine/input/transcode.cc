#include "input/transcode.h"

#include <unicode/ucnv.h>

#include <array>
#include <cstdint>
#include <utility>

#include "input/charset.h"
#include "mrlocal/error.h"
#include "mrlocal/text.h"
#include "runtime/units.h"
#include "text/encoding_option.h"

namespace mrlocal::detail {
namespace {

class Transcoder final : public ByteStream {
 public:
  Transcoder(Stream encoded, const std::string& encoding, std::string name)
      : encoded_(std::move(encoded)),
        encoding_(encoding),
        name_(std::move(name)),
        from_(encoding) {}

  std::size_t read_some(std::span<char> buffer) override {
    char* out = buffer.data();
    char* const out_end = out + std::min(buffer.size(), mib);
    UErrorCode status = U_ZERO_ERROR;
    while (status != U_BUFFER_OVERFLOW_ERROR) {
      ucnv_fromUnicode(to_.converter(), &out, out_end, &unit_next_, unit_end_, nullptr,
                       /*flush=*/false, &status);
      if (U_FAILURE(status) && status != U_BUFFER_OVERFLOW_ERROR) fail();
      if (U_SUCCESS(status) && !decode_more()) break;
    }
    return static_cast<std::size_t>(out - buffer.data());
  }

 private:
  // Refills `units_`. Returns false at the end.
  bool decode_more() {
    if (flushed_) return false;
    if (next_ == end_) refill();
    const bool is_last = next_ == end_;
    UErrorCode status = U_ZERO_ERROR;
    unit_next_ = unit_end_ = units_.data();
    ucnv_toUnicode(from_.converter(), &unit_end_, units_.data() + units_.size(), &next_, end_,
                   nullptr, /*flush=*/static_cast<UBool>(is_last), &status);
    if (U_FAILURE(status) && status != U_BUFFER_OVERFLOW_ERROR) fail();
    from_.amend({units_.data(), unit_end_});
    flushed_ = is_last;
    return true;
  }

  void refill() {
    const std::size_t count = encoded_->read(bytes_);
    if (count > 0 && from_.needs_mark()) {  // A file with a mark is read by the mark's encoding.
      const std::string_view utf =
          ucnv_getMinCharSize(from_.converter()) == 2 ? "utf-16" : "utf-32";
      throw Error(Error::Kind::input,
                  to_text(quote(name_), " has no byte-order mark, which ", encoding_,
                          " needs; name the encoding as ", utf, "le (Windows) or ", utf, "be"),
                  name_);
    }
    next_ = bytes_.data();
    end_ = next_ + count;
    bytes_read_ += count;
  }

  [[noreturn]] void fail() const {
    std::array<char, 32> invalid{};
    auto size = static_cast<std::int8_t>(invalid.size());
    UErrorCode status = U_ZERO_ERROR;
    ucnv_getInvalidChars(from_.converter(), invalid.data(), &size, &status);
    const std::uint64_t offset = bytes_read_ - static_cast<std::uint64_t>(end_ - next_ + size);
    throw Error(Error::Kind::input,
                to_text(quote(name_), ", offset ", offset, ": this is not valid ", encoding_,
                        "; the file is damaged, or needs another encoding, such as ",
                        encoding_option(name_, "utf-8")),
                name_);
  }

  Stream encoded_;
  std::string encoding_;
  std::string name_;
  Charset from_;
  Charset to_{"utf-8"};

  std::array<char, 32 * kib> bytes_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::uint64_t bytes_read_ = 0;
  std::array<UChar, 4 * kib> units_;
  const UChar* unit_next_ = units_.data();
  UChar* unit_end_ = units_.data();
  bool flushed_ = false;
};

}  // namespace

void check_encoding(const std::string& encoding) { const Charset known(encoding); }

Stream transcode(Stream encoded, const std::string& encoding, const std::string& name) {
  return std::make_unique<Transcoder>(std::move(encoded), encoding, name);
}

}  // namespace mrlocal::detail
