// Highway includes this file once per instruction set.

#include "table/row_scanner.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/simd.h"
#include "text/scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/row_scanner.cc"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

#include "text/scan_steps.h"

HWY_BEFORE_NAMESPACE();
namespace mrlocal::detail::HWY_NAMESPACE {
namespace {

using State = RowScanner::State;

HWY_INLINE unsigned flag_if(Mask mask, unsigned flag) { return mask != 0 ? flag : 0; }

// Of the places that have its first byte, those at which a whole delimiter starts.
HWY_INLINE Mask whole_delimiters(Mask candidates, std::size_t base, State& state) {
  Mask whole = 0;
  for (; candidates != 0; candidates &= candidates - 1) {
    const std::size_t at = base + lowest_bit(candidates);
    if (at < state.delimiter_end || !state.text.substr(at).starts_with(state.dialect.delimiter))
      continue;
    whole |= candidates & -candidates;
    state.delimiter_end = at + state.dialect.delimiter.size();
  }
  return whole;
}

// Whether a field starts at the end of `before`, or only spaces earlier.
bool is_at_field_start(std::string_view before, const Dialect& dialect) {
  while (before.ends_with(' ') && !before.ends_with(dialect.delimiter)) before.remove_suffix(1);
  return before.empty() || before.ends_with(dialect.delimiter) || before.ends_with('\n') ||
         (before.ends_with('\r') && !dialect.keeps_lone_cr);
}

// Takes the stray quotes out of `quotes`: those that would open, but not at a field's start.
// Returns the bytes from each opening quote up to its closing one.
HWY_NOINLINE Mask settle_quotes(Mask& quotes, Mask breaks, std::size_t base, Mask carried_inside,
                                Mask carried_start, State& state) {
  for (Mask checked = 0;;) {
    const Mask inside = prefix_parity(quotes) ^ -carried_inside;
    const Mask doubtful = quotes & inside & ~((breaks | quotes) << 1 | carried_start) & ~checked;
    if (doubtful == 0) return inside;
    const std::string_view before = state.text.substr(0, base + lowest_bit(doubtful));
    if (is_at_field_start(before, state.dialect)) {
      checked |= doubtful & -doubtful;
      if (!before.ends_with(state.dialect.delimiter)) state.rarities |= Rarities::loose_quote;
    } else {
      quotes ^= doubtful & -doubtful;
    }
  }
}

enum class Cut { at_blanks, at_byte, at_any };  // The last: with escapes, or at several bytes.

// It copies what it needs of the State, so that the compiler can keep that in registers.
template <Cut cut>
struct Scanner {
  HWY_INLINE explicit Scanner(State& all) : state(all) {}

  HWY_INLINE void run(std::size_t base, std::size_t end) {
    const auto* const text = reinterpret_cast<const Byte*>(state.text.data());
    for (; base + step <= end; base += step) scan(text + base, base, ~Mask{0});
    if (base < end) {
      Byte last[step] = {};
      std::memcpy(last, text + base, end - base);
      scan(last, base, (Mask{1} << (end - base)) - 1);
    }
    state.carry = carry;
    state.next_separator = separators.out;
    state.next_end = next_end;
    state.rarities |= flag_if(special, Rarities::special_byte);
  }

  HWY_INLINE void scan(const Byte* text, std::size_t base, Mask valid) {
    prefetch_text(text);
    const Mask lf = mask_of(Is{'\n'}, text);
    const Mask cr = mask_of(Is{'\r'}, text);
    Mask row_ends = lf | (cr & cr_ends_rows);
    Mask breaks = 0;
    if constexpr (cut == Cut::at_blanks) {
      const Mask inside = ~mask_of(IsBlank{}, text) | (cr & ~row_ends);
      breaks = (inside ^ after(inside, carry.inside)) & valid;
      special |= mask_of(Is{'\\'}, text);
    } else {
      breaks = mask_of(Is{delimiter}, text) & valid;
      Mask quotes = mask_of(Is{'"'}, text) & has_quotes;
      if constexpr (cut == Cut::at_any) {
        const Mask plain =
            state.dialect.escape ? ~find_escaped(mask_of(Is{'\\'}, text), carry.escaped) : ~Mask{0};
        row_ends &= plain, quotes &= plain, breaks &= plain;
        if (state.dialect.delimiter.size() > 1) breaks = whole_delimiters(breaks, base, state);
      }
      breaks |= row_ends;
      if ((quotes | carry.inside | carry.closed) != 0) {
        breaks &= ~find_quoted(quotes, breaks, cr, base, valid);
        row_ends &= breaks;
      }
      carry.field_start = (breaks | quotes) >> 63;
      special |= (mask_of(IsEither{'\t', '\\'}, text) | lf) & ~breaks;
    }
    special |= after(cr & ~row_ends, carry.after_cr) & ~row_ends;
    append(breaks, row_ends, base);
  }

  // The bytes from each opening quote up to its closing one.
  HWY_INLINE Mask find_quoted(Mask& quotes, Mask breaks, Mask cr, std::size_t base, Mask valid) {
    Mask inside = prefix_parity(quotes) ^ -carry.inside;
    if ((quotes & inside & ~((breaks | quotes) << 1 | carry.field_start)) != 0) [[unlikely]] {
      Mask settled = quotes;
      inside = settle_quotes(settled, breaks, base, carry.inside, carry.field_start, state);
      quotes = settled;
    }
    carry.inside = inside >> 63;
    const Mask after_closing = after(quotes & ~inside, carry.closed) & valid;
    state.rarities |= Rarities::quote | flag_if(after_closing & quotes, Rarities::doubled_quote) |
                      flag_if(after_closing & ~(breaks | quotes | cr), Rarities::loose_quote) |
                      flag_if(breaks & inside, Rarities::quoted_break);
    return inside;
  }

  // Like PositionWriter, it stores more than it keeps.
  HWY_INLINE void append(Mask breaks, Mask row_ends, std::size_t base) {
    const auto before = static_cast<std::size_t>(separators.out - first_separator);
    RowEnd* out = std::exchange(next_end, next_end + hwy::PopCount(row_ends));
    const auto append_end = [&]() HWY_ATTR {
      *out++ = {base + lowest_bit(row_ends),
                before + hwy::PopCount(breaks & (row_ends ^ (row_ends - 1)))};
      row_ends &= row_ends - 1;
    };
    append_end();
    while (row_ends != 0) {  // NOLINT(bugprone-infinite-loop): append_end clears a bit
#pragma GCC unroll 6
      for (int i = 0; i < 6; ++i) append_end();
    }
    separators.append(breaks, base);
  }

  State& state;
  const Byte delimiter = static_cast<Byte>(state.dialect.delimiter[0]);
  const Mask has_quotes = state.dialect.quotes ? ~Mask{0} : 0;
  const Mask cr_ends_rows = state.dialect.keeps_lone_cr ? 0 : ~Mask{0};
  const std::uint32_t* const first_separator = state.first_separator;
  PositionWriter<std::uint32_t> separators{state.next_separator};
  RowEnd* next_end = state.next_end;
  RowScanner::Carry carry = state.carry;
  Mask special = 0;
};

}  // namespace

void scan_rows(State& state, std::size_t begin, std::size_t end) {
  const Dialect& dialect = state.dialect;
  if (dialect.delimiter.empty()) return Scanner<Cut::at_blanks>(state).run(begin, end);
  if (dialect.delimiter.size() > 1 || dialect.escape)
    return Scanner<Cut::at_any>(state).run(begin, end);
  Scanner<Cut::at_byte>(state).run(begin, end);
}

}  // namespace mrlocal::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mrlocal::detail {
namespace {

// The start of the row that holds `from`, if that is past `start`. REQUIRES: no quote is open
// between them.
std::size_t back_to_row(const Dialect& dialect, std::string_view text, std::size_t start,
                        std::size_t from) {
  for (; from > start; --from) {
    const char c = text[from - 1];
    const bool may_be_escaped = dialect.escape && from > 1 && text[from - 2] == '\\';
    if ((c == '\n' || (c == '\r' && !dialect.keeps_lone_cr)) && !may_be_escaped) break;
  }
  return from;
}

std::size_t last_quote(std::string_view text) {
  // Memory is read faster forwards, so long stretches with no quote are passed over that way.
  for (std::size_t reach = 256;
       text.size() > reach && text.find('"', text.size() - reach) == text.npos;
       reach = std::min(4 * reach, 4 * block_size))
    text.remove_suffix(reach);
  const void* const found = ::memrchr(text.data(), '"', text.size());
  return found == nullptr ? text.npos
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

// A place up to `from` at which a scan may start afresh, as late as can be told. An odd number of
// quotes after an ordinary byte either close a field or are text, so no quote is open after them.
std::size_t find_fresh_start(const Dialect& dialect, std::string_view text, std::size_t from) {
  const std::size_t latest = dialect.quotes ? last_quote(text.substr(0, from)) : text.npos;
  if (latest == text.npos) return back_to_row(dialect, text, 0, from);
  for (std::size_t quote = latest; quote != text.npos;) {
    const std::size_t before = text.find_last_not_of('"', quote);
    if (before == text.npos) break;
    const std::size_t end = std::min(text.find_first_not_of('"', quote), text.size());
    const char c = text[before];
    if ((end - before) % 2 == 0 && std::string_view(" \r\n\\").find(c) == text.npos &&
        dialect.delimiter.find(c) == text.npos) {
      return quote == latest ? back_to_row(dialect, text, before, from) : before;
    }
    quote = last_quote(text.substr(0, before));
  }
  return 0;
}

}  // namespace

std::size_t next_row(const Dialect& dialect, std::string_view text, std::size_t from) {
  if (!dialect.quotes && !dialect.escape)
    return after_next_of(text, from, dialect.keeps_lone_cr ? "\n" : "\n\r");
  const std::size_t start = find_fresh_start(dialect, text, from);
  RowScanner::Buffers buffers;
  RowScanner scanner(dialect, text.substr(start), buffers);
  for (std::size_t size = 128;; size = std::min<std::size_t>(2 * size, 8192)) {
    const std::span<const RowEnd> ends = scanner.next(size);
    if (ends.empty()) return text.size();
    for (const RowEnd& end : ends) {
      const std::size_t at = start + end.position;
      if (at >= from) return std::min(at + (text.substr(at, 2) == "\r\n" ? 2 : 1), text.size());
    }
  }
}

RowScanner::RowScanner(const Dialect& dialect, std::string_view text, Buffers& buffers)
    : state_{dialect, text}, buffers_(buffers) {
  buffers.separators.clear();
}

// For a separator and a row end at each of `size` bytes, and what the kernel stores past them.
void RowScanner::make_room(std::size_t size) {
  constexpr std::size_t slack = 80;
  ByteBuffer& buffer = buffers_.separators;
  const auto count = static_cast<std::size_t>(state_.next_separator - state_.first_separator);
  if (state_.first_separator != nullptr)
    buffer.set_end(reinterpret_cast<char*>(state_.next_separator));
  buffer.room((size + slack) * sizeof(std::uint32_t));
  state_.first_separator = reinterpret_cast<std::uint32_t*>(buffer.data()) + 1;
  state_.next_separator = state_.first_separator + count;
  state_.next_end = reinterpret_cast<RowEnd*>(buffers_.ends.room((size + slack) * sizeof(RowEnd)));
}

std::span<const RowEnd> RowScanner::next(std::size_t size) {
  const std::string_view text = state_.text;
  if (row_start_ >= text.size()) return {};
  // The row that was left unfinished lies in what was last scanned.
  if (used_ > 0) {
    state_.next_separator =
        std::copy(state_.first_separator + used_, state_.next_separator, state_.first_separator);
  }
  rarities_ = state_.rarities;
  for (;;) {
    make_room(size);
    RowEnd* const first = state_.next_end;
    const std::size_t begin = std::exchange(scanned_, std::min(scanned_ + size, text.size()));
    state_.rarities = 0;
    MRLOCAL_KERNEL(scan_rows)(state_, begin, scanned_);
    rarities_ |= state_.rarities;
    if (state_.next_end == first && scanned_ < text.size()) continue;

    if (state_.next_end == first) {  // The last row has no line end.
      const bool at_blanks = state_.dialect.delimiter.empty();
      if (!at_blanks && state_.carry.inside != 0) rarities_ |= Rarities::loose_quote;
      if (!at_blanks || (state_.next_separator - state_.first_separator) % 2 != 0)
        *state_.next_separator++ = static_cast<std::uint32_t>(text.size());
      *state_.next_end++ = {
          text.size(), static_cast<std::size_t>(state_.next_separator - state_.first_separator)};
    }
    row_start_ = state_.next_end[-1].position + 1;
    used_ = state_.next_end[-1].separators;
    return {first, state_.next_end};
  }
}

}  // namespace mrlocal::detail
#endif
