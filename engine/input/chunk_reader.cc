#include "input/chunk_reader.h"

#include <array>
#include <exception>

#include "absl/cleanup/cleanup.h"
#include "mrlocal/emitter.h"
#include "text/scan.h"

namespace mrlocal::detail {

ChunkReader::ChunkReader(std::span<const InputFile> files, const InputFormat* format,
                         const Program& program, JobContext& context)
    : context_(context),
      options_(context.options()),
      named_(format),
      default_(options_, program.shape().cut_at),
      whole_blocks_(format == nullptr && program.shape().maps_blocks && default_.has_plain_lines()),
      utf8_(files, context) {}

class ChunkReader::TextRecords final : public Records {
 public:
  TextRecords(ChunkReader& reader, const Chunk& chunk)
      : reader_(reader), options_(reader.options_), chunk_(chunk) {}

  std::size_t size() const override { return chunk_.text.size(); }

  std::size_t next_cut(std::size_t begin, std::size_t offset) const override {
    return begin + chunk_.format->next_block_cut(chunk_.text.substr(begin), offset - begin,
                                                 chunk_.offset + begin);
  }

  std::size_t map(std::size_t begin, std::size_t end, Mapper& mapper, WorkerState& worker,
                  Pace& pace) const override {
    if (chunk_.format == nullptr) return end;
    const ScanScope scope(chunk_.text);
    worker.text = worker.record = chunk_.text.data();
    worker.text_offset = chunk_.offset;
    worker.counted_to = reader_.format().is_binary ? nullptr : chunk_.counted_to;
    worker.lines_counted = chunk_.lines_counted;
    const absl::Cleanup forget_text = [&] { worker.counted_to = nullptr; };

    std::size_t next = begin;
    if (begin == 0 && chunk_.starts_file && options_.skip_header && reader_.named_ == nullptr)
      next = next_cut(0, 0);
    try {
      if (size() == 0 && chunk_.format->cuts == FileFormat::Cuts::never)
        mapper.map_block(*chunk_.format, chunk_.text);
      while (next < end && !pace.has_asked_to_share())
        next += map_block(next, end, mapper, worker, pace);
    } catch (const Error&) {
      throw;
    } catch (...) {
      if (!reader_.context_.failure().failed()) reader_.tell_place_of_exception(worker);
      throw;
    }
    mapper.borrow({});
    worker.totals.input_bytes += next - begin;
    return next;
  }

 private:
  // Maps one block from `begin` on, or some of it, and returns how many bytes that was.
  std::size_t map_block(std::size_t begin, std::size_t end, Mapper& mapper, WorkerState& worker,
                        Pace& pace) const {
    const bool is_one_call = reader_.whole_blocks_ || reader_.named_ != nullptr;
    // Such a mapper is paced by the blocks' size, from a record or two up.
    const std::size_t portion = is_one_call ? pace.portion() : Pace::largest_portion;
    const std::size_t wanted =
        block_size * (portion * portion * portion) /
        (Pace::largest_portion * Pace::largest_portion * Pace::largest_portion);
    const std::string_view rest = chunk_.text.substr(begin, end - begin);
    const std::string_view block = rest.substr(0, next_cut(begin, begin + wanted) - begin);
    const bool checks = options_.invalid_text != InvalidText::ignore && !reader_.format().is_binary;
    const Survey found = reader_.whole_blocks_ || checks ? survey(block) : Survey{};
    if (checks) reader_.utf8_.check(*chunk_.file, block, found, worker);

    mapper.borrow(chunk_.text);
    if (!is_one_call) return map_records(block, rest.size(), mapper, worker, pace);
    if (reader_.named_ != nullptr) {
      mapper.map_block(*chunk_.format, block);
    } else {
      const bool last_line_is_open = chunk_.ends_file && begin + block.size() == size() &&
                                     !block.ends_with('\n') && !block.ends_with('\r');
      worker.totals.map_input_records += found.line_ends + last_line_is_open;
      mapper.map_text({&block, 1});
    }
    pace.should_share(block.size(), rest.size() - block.size());
    return block.size();
  }

  // The same for records of the default format, which start `left` bytes before the end.
  [[gnu::flatten]] std::size_t map_records(std::string_view block, std::size_t left, Mapper& mapper,
                                           WorkerState& worker, Pace& pace) const {
    const auto& format = static_cast<const RecordFormat&>(*chunk_.format);
    std::array<std::string_view, Pace::largest_portion> records;
    std::size_t count = 0;
    std::size_t done = 0;
    // Copies of these stay in registers.
    std::size_t portion = pace.portion();
    bool stops = false;
    const auto hand_on = [&](std::size_t up_to) {
      mapper.map_text({records.data(), count});
      worker.totals.map_input_records += std::exchange(count, 0);
      stops = pace.should_share(up_to - std::exchange(done, up_to), left - up_to);
      portion = pace.portion();
    };
    const std::size_t limit = options_.max_line_length;
    format.for_each_record(block, Context(worker), [&](std::string_view record) {
      if (count == portion) hand_on(static_cast<std::size_t>(record.data() - block.data()));
      if (stops) return;
      if (limit > 0 && record.size() + format.terminator_size(record, block) >= limit) {
        ++worker.totals.dropped_lines;
      } else {
        records[count++] = {record.data(), record.size()};
      }
    });
    if (!stops) hand_on(block.size());
    return done;
  }

  ChunkReader& reader_;
  const Options& options_;
  const Chunk& chunk_;
};

void ChunkReader::map(const Chunk& chunk, Mappers& mappers, Position position, bool ends_piece,
                      WorkerState& worker) {
  mappers.map(TextRecords(*this, chunk), position, ends_piece, worker);
}

// The job's exception is rethrown unchanged, so its file and line are reported separately.
void ChunkReader::tell_place_of_exception(WorkerState& worker) {
  const std::string place = to_text(Context(worker).place(), whole_blocks_ ? " or later" : "");
  if (!options_.on_map_exception) return context_.warn("map threw at " + place);
  const std::scoped_lock lock(exception_mutex_);
  options_.on_map_exception(std::current_exception(), place);
}

}  // namespace mrlocal::detail
