#include "shuffle/scatter.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "record/prefetch.h"
#include "runtime/units.h"

namespace mrlocal::detail {
namespace {

// With more ranges than this, an extent's slices are under 1 KiB, and each costs a cache miss or
// two for few records.
constexpr std::size_t most_ranges = 2048;
// With two levels, a range of the first is scattered into this many.
constexpr std::size_t second_level_ranges = 16;
constexpr std::size_t smallest_extent = 96 * kib;  // Less is not worth a task.

// Those of one chunk stay in the order of writing.
std::vector<Fragment> in_input_order(std::vector<Fragment> fragments) {
  std::vector<std::pair<Position, Fragment*>> order;
  order.reserve(fragments.size());
  for (Fragment& fragment : fragments) order.emplace_back(fragment.position, &fragment);
  std::ranges::sort(order);
  std::vector<Fragment> sorted;
  sorted.reserve(fragments.size());
  for (const auto& [position, fragment] : order) sorted.push_back(std::move(*fragment));
  return sorted;
}

std::size_t count_ranges(std::size_t bytes, std::size_t largest, std::size_t readers) {
  constexpr std::size_t smallest = 64 * kib;
  constexpr std::size_t ranges_per_reader = 8;
  const std::size_t size = std::clamp(bytes / readers / ranges_per_reader, smallest, largest);
  return std::min(divide_up(bytes, size), 2 * most_ranges);
}

KeyRanges choose_ranges(std::span<const Fragment> fragments, std::size_t wanted,
                        std::span<const std::string> part_starts, const RecordLayout& layout) {
  constexpr std::size_t samples_per_range = 12;
  Sorter sorter;
  std::vector<Sample> samples;
  if (wanted > 1) {
    // A fragment is drawn by its size, so that the ranges hold equal numbers of bytes.
    const std::size_t gap = size_of(fragments) / (wanted * samples_per_range);
    std::size_t passed = 0;
    for (const Fragment& fragment : fragments) {
      passed += fragment.records.size();
      if (passed < gap) continue;
      passed %= gap;
      sorter.add({fragment.records.data(), Record::at(fragment.records.data()).end()});
    }
    for (const Entry& entry : sorter.sort()) {
      const std::string_view key = Record::at(entry.record).key;
      samples.push_back({key, layout.group_of(key)});
    }
  }
  return {samples, wanted, part_starts};
}

}  // namespace

Scatter::Scatter(std::vector<Fragment> fragments, std::span<const std::string> part_starts,
                 std::size_t readers, const RecordLayout& layout, JobContext& context)
    : layout_(layout),
      context_(context),
      bytes_(size_of(fragments)),
      has_two_levels_(bytes_ > most_ranges * context.plan().sort_range),
      ranges_(choose_ranges(
          fragments,
          count_ranges(bytes_,
                       context.plan().sort_range * (has_two_levels_ ? second_level_ranges : 1),
                       readers),
          part_starts, layout)),
      scratch_(context.workers().size()) {
  // All steps from here are stable, so this puts each key's values in input order.
  if (layout.affixes().has_chunk_index) fragments = in_input_order(std::move(fragments));

  std::vector<std::span<Fragment>> sources;  // Of each extent.
  // A small job's extents are smaller, so that all readers have some to scatter.
  const std::size_t most =
      std::min(context.plan().extent, std::max(bytes_ / readers, smallest_extent));
  std::size_t filled = 0;
  for (Fragment& fragment : fragments) {
    filled += fragment.records.size();
    if (sources.empty() || filled > most) {
      sources.emplace_back(&fragment, 0);
      filled = fragment.records.size();
    }
    sources.back() = {sources.back().data(), &fragment + 1};
  }

  const Classifier classifier(ranges_.starts());
  extents_.resize(sources.size());
  context.workers().for_each(sources.size(), [&](std::size_t i, WorkerState& worker) {
    extents_[i] = scatter(i, sources[i], classifier, scratch_[worker.index]);
  });
}

Scatter::Extent Scatter::scatter(std::size_t number, std::span<Fragment> fragments,
                                 const Classifier& classifier, Scratch& scratch) const {
  scratch.records.clear();
  for (const Fragment& fragment : fragments) classifier.classify(fragment.records, scratch.records);

  Memory& memory = context_.memory();
  constexpr std::uint32_t golden_ratio = 0x9E3779B9;  // Its multiples spread evenly.
  Extent extent;
  extent.ranges = ranges_.size();
  extent.first = static_cast<std::uint32_t>(number * golden_ratio) * extent.ranges >> 32;
  extent.index = memory.allocate_zeroed((ranges_.size() + 1) * sizeof(std::uint32_t));
  auto* const offsets = reinterpret_cast<std::uint32_t*>(extent.index.data());
  scratch.cursors.assign(ranges_.size(), 0);
  std::uint32_t* const cursors = scratch.cursors.data();
  for (const Classified& record : scratch.records) cursors[record.range] += record.size;
  for (std::size_t range = 0; range < ranges_.size(); ++range)
    offsets[extent.place_of(range) + 1] = cursors[range];
  std::partial_sum(offsets, offsets + ranges_.size() + 1, offsets);
  for (std::size_t range = 0; range < ranges_.size(); ++range)
    cursors[range] = offsets[extent.place_of(range)];

  const std::size_t size = offsets[ranges_.size()];
  const std::size_t usual = memory.plan().extent;
  extent.records = memory.allocate(size > usual / 8 * 7 ? std::max(size, usual) : size);

  char* const out = extent.records.data();
  const Classified* next = scratch.records.data();
  for (Fragment& fragment : fragments) {
    for (std::string_view rest = fragment.records; !rest.empty(); ++next) {
      const auto [range, record_size] = *next;
      copy_exact(out + std::exchange(cursors[range], cursors[range] + record_size),
                 {rest.data(), record_size});
      rest.remove_prefix(record_size);
    }
    fragment.owner.reset();
  }
  context_.progress().advance(Phase::shuffle, size);
  return extent;
}

class Scatter::RangeCursor final : public Cursor {
 public:
  RangeCursor(const Scatter& scatter, KeyRanges::ReduceTask task, Sorter& sorter)
      : scatter_(scatter),
        extents_(scatter.extents_),
        sorter_(sorter),
        range_(task.first),
        last_(task.last) {}

  std::span<const Entry> next() override {
    std::span<const Entry> batch;
    while (batch.empty() && !is_exhausted()) {
      batch = scatter_.ranges_.holds_one_key(range_) ? next_of_one_key()
              : scatter_.has_two_levels_             ? next_of_second_level()
                                                     : sort_range();
    }
    return batch;
  }
  bool is_exhausted() const override { return range_ == last_; }
  bool records_stay() const override { return !scatter_.has_two_levels_; }

 private:
  std::span<const Entry> sort_range() {
    constexpr std::size_t ahead = 2;
    sorter_.reset(scatter_.ranges_.common_depth(range_, range_ + 1));
    for (std::size_t i = 0; i < extents_.size(); ++i) {
      if (i + ahead < extents_.size()) prefetch_start(extents_[i + ahead].slice(range_));
      sorter_.add(extents_[i].slice(range_));
    }
    ++range_;
    return sorter_.sort();
  }

  std::span<const Entry> next_of_second_level() {
    if (!inner_cursor_) {
      std::vector<Fragment> slices;
      for (const Extent& extent : extents_) {
        if (!extent.slice(range_).empty()) slices.push_back({nullptr, extent.slice(range_), {}});
      }
      // Keys with a very long common prefix cannot be cut into ranges, and copying gains nothing.
      if (size_of(slices) > 8 * second_level_ranges * scatter_.context_.plan().sort_range)
        return sort_range();
      inner_.reset();
      inner_ = std::make_unique<Scatter>(std::move(slices), std::span<const std::string>(), 1,
                                         scatter_.layout_, scatter_.context_);
      inner_cursor_ = std::make_unique<RangeCursor>(
          *inner_, KeyRanges::ReduceTask{0, 0, inner_->ranges_.size()}, sorter_);
    }
    const std::span<const Entry> batch = inner_cursor_->next();
    if (inner_cursor_->is_exhausted()) {
      inner_cursor_.reset();
      ++range_;
    }
    return batch;
  }

  // Streams the values of one key, so that their number costs no memory.
  std::span<const Entry> next_of_one_key() {
    constexpr std::size_t portion = 32 * kib;
    while (slice_.empty() && extent_ < extents_.size()) {
      slice_ = extents_[extent_++].slice(range_);
      if (extent_ < extents_.size()) prefetch_start(extents_[extent_].slice(range_));
    }
    if (slice_.empty()) {
      ++range_;
      extent_ = 0;
      key_seen_ = false;
      return {};
    }
    const char* end = slice_.data();
    while (end < slice_.data() + std::min(slice_.size(), portion)) {
      const char* const start = std::exchange(end, Record::at(end).end());
      prefetch_past(start, end);
    }
    sorter_.reset(0);
    sorter_.add({slice_.data(), end});
    slice_.remove_prefix(static_cast<std::size_t>(end - slice_.data()));
    return sorter_.mark_all_equal(std::exchange(key_seen_, true));
  }

  const Scatter& scatter_;
  const std::vector<Extent>& extents_;
  Sorter& sorter_;
  std::size_t range_;
  std::size_t last_;

  std::unique_ptr<Scatter> inner_;  // The second level of the current range, or of the one before.
  std::unique_ptr<RangeCursor> inner_cursor_;

  std::size_t extent_ = 0;  // For a range of one key: the next to read.
  std::string_view slice_;
  bool key_seen_ = false;
};

std::unique_ptr<Cursor> Scatter::open(KeyRanges::ReduceTask task, WorkerState& worker) {
  return std::make_unique<RangeCursor>(*this, task, scratch_[worker.index].sorter);
}

}  // namespace mrlocal::detail
