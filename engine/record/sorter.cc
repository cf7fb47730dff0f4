// An MSD radix sort on one cached word of each key. Entries that tie on it load their next word.

#include "record/sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "record/key.h"
#include "record/prefetch.h"
#include "record/small_sort.h"

namespace mrlocal::detail {
namespace {

constexpr int most_digit_bits = 11;

std::string_view key_of(const Entry& entry) { return Record::at(entry.record).key; }

// Sorts `entries` by word into `sorted`, which is either where they are or `spare`.
void sort_by_word(std::span<Entry> entries, Entry* spare, Entry* sorted) {
  if (entries.size() <= small_sort_limit) return small_sort(entries, sorted);

  std::uint64_t varying = 0;
  for (const Entry& entry : entries) varying |= entry.word ^ entries[0].word;
  if (varying == 0) {
    if (sorted != entries.data()) std::ranges::copy(entries, sorted);
    return;
  }

  // The digit starts at the first bit that varies, and has about as many values as there are
  // entries.
  const int bits = std::min(static_cast<int>(std::bit_width(entries.size())), most_digit_bits);
  const int shift = std::max(static_cast<int>(std::bit_width(varying)) - bits, 0);
  const std::size_t digits = std::size_t{1} << bits;
  const auto digit = [&](const Entry& entry) { return entry.word >> shift & (digits - 1); };

  std::array<std::uint32_t, 1 << most_digit_bits> ends;
  std::fill_n(ends.begin(), digits, 0);
  for (const Entry& entry : entries) ++ends[digit(entry)];
  for (std::uint32_t i = 0, start = 0; i < digits; ++i) start += std::exchange(ends[i], start);
  for (const Entry& entry : entries) spare[ends[digit(entry)]++] = entry;

  // Small neighbouring buckets are sorted together, in one call.
  std::size_t first = 0;
  const auto sort_up_to = [&](std::size_t last) {
    if (last == first) return;
    sort_by_word({spare + first, spare + last}, entries.data() + first, sorted + first);
    first = last;
  };
  for (std::size_t i = 0, previous_end = 0; i < digits; previous_end = ends[i++]) {
    if (ends[i] - first <= small_sort_limit) continue;
    sort_up_to(previous_end);
    if (ends[i] - first > small_sort_limit) sort_up_to(ends[i]);
  }
  sort_up_to(entries.size());
}

// Skips all that the keys share in one pass, and not a word per pass. Returns the new depth.
std::size_t load_next_words(std::span<Entry> entries, std::size_t depth) {
  std::string_view shared = key_of(entries[0]);
  for (std::size_t i = 1; i < entries.size() && shared.size() > depth; ++i) {
    shared = {shared.data(), common_prefix(shared, key_of(entries[i]), depth)};
  }
  for (Entry& entry : entries) entry.word = word_at(key_of(entry), shared.size());
  return shared.size();
}

// The commonest tie: one long key, from two workers.
void settle_pair(Entry& first, Entry& second, std::size_t depth) {
  const std::string_view a = key_of(first);
  const std::string_view b = key_of(second);
  depth = common_prefix(a, b, depth);
  const std::uint64_t word_a = word_at(a, depth);
  const std::uint64_t word_b = word_at(b, depth);
  const std::array records = {first.record, second.record};
  first = {0, records[word_b < word_a]};
  second = {word_a == word_b, records[word_a <= word_b]};
}

}  // namespace

void Sorter::reset(std::size_t depth) {
  depth_ = depth;
  entries_.clear();
}

void Sorter::add(std::string_view records) {
  if (records.empty()) return;
  constexpr std::size_t smallest_record = 2;
  const bool is_one = Record::at(records.data()).end() == records.data() + records.size();
  const std::size_t most = is_one ? 1 : records.size() / smallest_record;
  auto* out = reinterpret_cast<Entry*>(entries_.room((most + Cursor::lookahead) * sizeof(Entry)));
  for_each_record(records, [&out, depth = depth_](const char* start, Record record) {
    prefetch_past(start, record.end());
    *out++ = {word_at(record.key, depth), start};
  });
  entries_.set_end(reinterpret_cast<char*>(out));
}

std::span<Entry> Sorter::entries() const {
  return {reinterpret_cast<Entry*>(entries_.data()), entries_.size() / sizeof(Entry)};
}

std::span<const Entry> Sorter::sort() {
  auto* const spare = reinterpret_cast<Entry*>(spare_.room(entries_.size()));
  for (Tie tie{entries(), depth_};;) {
    sort_by_word(tie.entries, spare, tie.entries.data());
    settle(tie);
    if (ties_.empty()) return entries();
    tie = ties_.back();
    ties_.pop_back();
    tie.depth = load_next_words(tie.entries, tie.depth);
  }
}

// Marks the entries whose order is now known, and notes the ties that are left.
void Sorter::settle(Tie sorted_by_word) {
  const std::span<Entry> entries = sorted_by_word.entries;
  const std::size_t next_depth = sorted_by_word.depth + word_bytes;
  std::uint64_t previous = ~std::uint64_t{0};  // No key has this word.
  for (std::size_t i = 0; i < entries.size();) {
    const std::uint64_t word = entries[i].word;
    const bool repeats = word == std::exchange(previous, word);
    if (!(repeats & !is_last_word(word))) {
      entries[i++].word = repeats;
      continue;
    }
    const std::size_t first = i - 1;
    while (i < entries.size() && entries[i].word == word) ++i;
    if (i - first == 2) {
      settle_pair(entries[first], entries[first + 1], next_depth);
    } else {
      ties_.push_back({entries.subspan(first, i - first), next_depth});
    }
  }
}

std::span<const Entry> Sorter::mark_all_equal(bool first_repeats) {
  for (Entry& entry : entries()) entry.word = std::exchange(first_repeats, true);
  return entries();
}

}  // namespace mrlocal::detail
