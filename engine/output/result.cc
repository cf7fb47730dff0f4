// The parts as a Result: stored records, in memory while the budget has room for them.

#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "output/part_store.h"
#include "record/result_data.h"

namespace mrlocal::detail {
namespace {

class ResultStore final : public PartStore {
 public:
  ResultStore(SharedResult& result, JobContext& context)
      : result_(result), context_(context), arena_(context.memory()) {}

  bool takes_text() const override { return false; }
  void open(std::size_t parts) override { parts_.resize(parts); }
  void close(std::size_t /*part*/) override {}

  // A later job reads a block at a time, and its plan has room for two chunks.
  void write(std::size_t part, std::string_view bytes, std::uint64_t records) override {
    for (const std::size_t chunk = context_.plan().chunk; bytes.size() > 2 * chunk;) {
      const char* const start = bytes.data();
      const std::size_t taken =
          take_records(bytes, records * chunk / bytes.size() + 1, [](Record) {});
      add_block(part, {start, bytes.data()}, taken);
      records -= taken;
    }
    if (!bytes.empty()) add_block(part, bytes, records);
  }

  std::vector<Stats::Part> commit() override {
    data_->memory = context_.memory().shared_from_this();
    std::vector<Stats::Part> sizes;
    for (std::vector<ResultBlock>& blocks : parts_) {
      sizes.push_back({part_name(sizes.size(), context_.options())});
      for (ResultBlock& block : blocks) {
        sizes.back().bytes += block.block.size;
        data_->records += block.records;
        data_->blocks.push_back(std::move(block));
      }
    }
    result_ = std::move(data_);
    return sizes;
  }

 private:
  void add_block(std::size_t part, std::string_view bytes, std::uint64_t records) {
    ResultBlock block = find_room(bytes.size());
    block.records = records;
    if (block.buffer) {
      std::memcpy(block.buffer->data() + block.block.offset, bytes.data(), bytes.size());
    } else {
      block.block = data_->file->write(bytes, context_);
    }
    parts_[part].push_back(std::move(block));
  }

  // Returns a block in memory; or, if there is no room, one with no buffer, and opens the file.
  ResultBlock find_room(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    if (held_ + size > context_.plan().result || context_.memory().tight(size)) {
      if (!data_->file) data_->file.emplace(context_);
      return {};
    }
    held_ += size;
    char* const start = arena_.room(size, size).data();
    arena_.set_next(start + size);
    const auto offset = static_cast<std::uint64_t>(start - arena_.buffer()->data());
    return {arena_.buffer(), {offset, static_cast<std::uint32_t>(size), 0}, 0};
  }

  SharedResult& result_;
  JobContext& context_;
  std::shared_ptr<ResultData> data_ = std::make_shared<ResultData>();
  std::vector<std::vector<ResultBlock>> parts_;
  std::mutex mutex_;
  Arena arena_;
  std::size_t held_ = 0;
};

}  // namespace

std::unique_ptr<PartStore> result_store(SharedResult& result, JobContext& context) {
  return std::make_unique<ResultStore>(result, context);
}

}  // namespace mrlocal::detail
