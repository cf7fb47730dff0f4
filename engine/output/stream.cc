// All parts, one after another, on standard output or a std::ostream.

#include <unistd.h>

#include <ostream>
#include <vector>

#include "output/compress.h"
#include "output/destination.h"

namespace mrlocal::detail {
namespace {

class StreamDestination final : public Destination {
 public:
  StreamDestination(const Output& output, const Options& options)
      : options_(options),
        compressor_(Compressor::make(options.compression, [this](auto bytes) { send(bytes); })) {
    if (const auto* const stream = std::get_if<std::ostream*>(&output.target())) {
      stream_ = *stream;
    } else {
      file_ = sys::File::duplicate(STDOUT_FILENO, "standard output", Error::Kind::output);
    }
  }

  bool parts_are_separate() const override { return false; }

  void open(std::size_t parts) override {
    while (parts_.size() < parts) parts_.push_back({part_name(parts_.size(), options_)});
  }
  void write(std::size_t part, std::string_view bytes, std::uint64_t /*records*/) override {
    parts_[part].bytes += bytes.size();
    compressor_->write(bytes);
  }
  void close(std::size_t /*part*/) override {}

  std::vector<Stats::Part> commit() override {
    compressor_->finish();
    if (stream_ != nullptr) check(stream_->flush());
    return std::move(parts_);
  }

 private:
  void send(std::string_view bytes) {
    if (stream_ == nullptr) return file_.write(bytes);
    check(stream_->write(bytes.data(), static_cast<std::streamsize>(bytes.size())));
  }
  static void check(const std::ostream& stream) {
    if (!stream) throw Error(Error::Kind::output, "cannot write to the output stream");
  }

  const Options& options_;
  std::ostream* stream_ = nullptr;
  sys::File file_;
  std::unique_ptr<Compressor> compressor_;
  std::vector<Stats::Part> parts_;
};

}  // namespace

std::unique_ptr<Destination> stream_destination(const Output& stream, const Options& options) {
  return std::make_unique<StreamDestination>(stream, options);
}

}  // namespace mrlocal::detail
