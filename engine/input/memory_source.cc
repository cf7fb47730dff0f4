// Input that is already typed: a range, or an earlier job's result.

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "input/source.h"
#include "input/stored_records.h"
#include "record/result_data.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

// Cuts numbered records into splits, and those into pieces.
class NumberedSource : public Source {
 public:
  // Unless the options say otherwise, a piece has at least `least_piece` records.
  NumberedSource(std::uint64_t records, std::uint64_t least_piece, const Program& program,
                 JobContext& context)
      : context_(context), records_(records) {
    constexpr std::size_t pieces_per_worker = 32;
    constexpr std::size_t usual_split = 1 << 20;
    const Options& options = context.options();
    if (sees_splits(program, options))
      per_split_ =
          std::min(per_split_, options.split_records > 0 ? options.split_records : usual_split);
    const std::uint64_t fitted =
        std::max(records / (pieces_per_worker * context.workers().size()) + 1, least_piece);
    if (!program.shape().stateful_map)
      per_piece_ =
          options.chunk_size > 0 ? std::max(options.chunk_size, records / most_chunks) : fitted;
    per_piece_ = std::min(per_piece_, per_split_);
    pieces_per_split_ = divide_up(per_split_, per_piece_);
    pieces_ =
        records / per_split_ * pieces_per_split_ + divide_up(records % per_split_, per_piece_);
  }

  std::size_t pieces() const final { return pieces_; }
  std::size_t split_of(std::size_t piece) const final { return piece / pieces_per_split_; }

  bool feed(Mappers& mappers, WorkerState& worker) final {
    const std::size_t piece = next_++;
    if (piece >= pieces_) return false;
    worker.task = {
        .number = origin.split + split_of(piece), .source = origin.input, .input = origin.input};
    const std::uint64_t in_split = piece % pieces_per_split_ * per_piece_;
    const std::uint64_t first = split_of(piece) * per_split_ + in_split;
    map(first, std::min({per_piece_, per_split_ - in_split, records_ - first}),
        origin.piece + piece, mappers, worker);
    return true;
  }

 protected:
  virtual void map(std::uint64_t first, std::uint64_t count, std::size_t piece, Mappers& mappers,
                   WorkerState& worker) = 0;

  JobContext& context_;
  std::uint64_t records_;

 private:
  std::uint64_t per_split_ = std::max<std::uint64_t>(records_, 1);
  std::uint64_t per_piece_ = per_split_;
  std::size_t pieces_per_split_;
  std::size_t pieces_;
  std::atomic<std::size_t> next_ = 0;
};

class RangeElements final : public Records {
 public:
  // At full pace, a portion is `stride` times the usual.
  RangeElements(std::size_t first, std::size_t count, std::size_t stride)
      : first_(first), count_(count), stride_(stride) {}

  std::size_t size() const override { return count_; }
  std::size_t next_cut(std::size_t /*begin*/, std::size_t offset) const override {
    return offset + 1;
  }

  std::size_t map(std::size_t begin, std::size_t end, Mapper& mapper, WorkerState& worker,
                  Pace& pace) const override {
    constexpr std::size_t between_reports = 4096;
    for (std::size_t reported = begin, count = 0; begin != end;) {
      count = std::min(pace.portion() * (pace.portion() == Pace::largest_portion ? stride_ : 1),
                       end - begin);
      mapper.map_elements(first_ + begin, first_ + begin + count);
      begin += count;
      if (pace.should_share(count, end - begin)) end = begin;
      if (begin != end && begin - reported < between_reports) continue;
      worker.totals.map_input_records += begin - reported;
      worker.context->progress().advance(Phase::map, begin - std::exchange(reported, begin));
    }
    return begin;
  }

 private:
  std::size_t first_;
  std::size_t count_;
  std::size_t stride_;
};

class RangeSource final : public NumberedSource {
 public:
  // A job with dense keys may take a nanosecond per element, which a call per portion would double.
  RangeSource(std::size_t elements, const Program& program, JobContext& context)
      : NumberedSource(elements, 1, program, context),
        stride_(program.shape().dense_keys > 0 ? 32 : 1) {}

  std::uint64_t total() const override { return records_; }

 private:
  void map(std::uint64_t first, std::uint64_t count, std::size_t piece, Mappers& mappers,
           WorkerState& worker) override {
    mappers.map(RangeElements(first, count, stride_), {piece}, true, worker);
  }

  std::size_t stride_;
};

class ResultSource final : public NumberedSource {
 public:
  ResultSource(SharedResult data, const Program& program, JobContext& context)
      : NumberedSource(data->records, data->records / std::max<std::size_t>(data->blocks.size(), 1),
                       program, context),
        data_(std::move(data)),
        keeps_views_(program.shape().map_keeps_views),
        budget_(context.memory().budget()),
        readers_(context.workers().size()) {
    for (std::uint64_t records = 0; const ResultBlock& block : data_->blocks) {
      first_records_.push_back(std::exchange(records, records + block.records));
      bytes_ += block.block.size;
    }
    // A result that was made under another budget takes up this job's memory all the same.
    if (data_->memory && data_->memory->budget() != budget_) charged_ = data_->memory->held();
    budget_->used += charged_;
  }
  ~ResultSource() override { budget_->used -= charged_; }

  std::uint64_t total() const override { return bytes_; }
  void finish() override { readers_.clear(); }  // Their buffers are not in the plan for reduce.

 private:
  // Where a worker stopped. Without it, each small piece would read its block from the start.
  struct alignas(64) Reader {
    ByteBuffer buffer;
    const ResultBlock* block = nullptr;
    std::string_view rest;   // Of that block.
    std::uint64_t next = 0;  // The number of the first record in `rest`.
  };

  void map(std::uint64_t first, std::uint64_t count, std::size_t piece, Mappers& mappers,
           WorkerState& worker) override {
    Reader& reader = readers_[worker.index];
    for (Position position{piece}; count > 0; ++position.chunk) {
      const auto start = std::ranges::upper_bound(first_records_, first) - 1;
      const ResultBlock& block =
          data_->blocks[static_cast<std::size_t>(start - first_records_.begin())];
      if (std::exchange(reader.block, &block) != &block) {
        reader.rest = keeps_views_ ? data_->read_lasting(block) : data_->read(block, reader.buffer);
        reader.next = *start;
      }
      take_records(reader.rest, first - reader.next, [](Record) {});
      std::string_view records = reader.rest;
      const std::uint64_t taken = std::min(count, *start + block.records - first);
      if (first + taken < *start + block.records) {
        take_records(reader.rest, taken, [](Record) {});
        records.remove_suffix(reader.rest.size());
      }
      reader.next = first += taken;
      count -= taken;
      mappers.map(StoredRecords(records), position, count == 0, worker);
    }
  }

  SharedResult data_;
  bool keeps_views_;
  std::shared_ptr<Budget> budget_;
  std::vector<Reader> readers_;
  std::size_t charged_ = 0;
  std::uint64_t bytes_ = 0;
  std::vector<std::uint64_t> first_records_;  // The number of each block's first record.
};

}  // namespace

std::unique_ptr<Source> range_source(std::size_t elements, const Program& program,
                                     JobContext& context) {
  return std::make_unique<RangeSource>(elements, program, context);
}

std::unique_ptr<Source> result_source(SharedResult data, const Program& program,
                                      JobContext& context) {
  return std::make_unique<ResultSource>(data ? std::move(data) : std::make_shared<ResultData>(),
                                        program, context);
}

}  // namespace mrlocal::detail
