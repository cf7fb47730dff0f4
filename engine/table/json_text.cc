// Highway includes this file once per instruction set.

#include "table/json_text.h"

#include <simdjson.h>

#include "runtime/simd.h"
#include "text/scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/json_text.cc"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

#include "text/scan_steps.h"

HWY_BEFORE_NAMESPACE();
namespace mrlocal::detail::HWY_NAMESPACE {
namespace {

HWY_INLINE auto is_between(Bytes v, Byte first, Byte last) {
  const Bytes above = hn::Sub(v, hn::Set(bytes, first));
  return hn::Eq(above, hn::Min(above, hn::Set(bytes, static_cast<Byte>(last - first))));
}

struct IsControl {
  HWY_INLINE auto operator()(Bytes v) const { return is_between(v, 0, ' ' - 1); }
};
// Setting this bit makes a letter small, and a square bracket curly.
HWY_INLINE Bytes folded(Bytes v) { return hn::Or(v, hn::Set(bytes, 0x20)); }
struct IsBracket {
  HWY_INLINE auto operator()(Bytes v) const { return IsEither{'{', '}'}(folded(v)); }
};
struct IsOfNumberOrWord {
  HWY_INLINE auto operator()(Bytes v) const {
    return hn::Or(hn::Or(is(v, '+'), is_between(v, '-', '9')), is_between(folded(v), 'a', 'z'));
  }
};

}  // namespace

// Returns whether every string ends on its line, and has no control character.
bool mark_json(const char* text, std::size_t steps, Mask* scalar_ends, Mask* brackets) {
  Mask escape_carry = 0;
  Mask string_carry = 0;
  Mask faults = 0;
  for (std::size_t i = 0; i < steps; ++i) {
    const auto* const start = reinterpret_cast<const Byte*>(text) + i * step;
    const Mask escaped = find_escaped(mask_of(Is{'\\'}, start), escape_carry);
    // From each opening quote up to, but not with, its closing one.
    const Mask in_string = prefix_parity(mask_of(Is{'"'}, start) & ~escaped) ^ -string_carry;
    string_carry = in_string >> 63;
    const Mask controls = mask_of(IsControl{}, start);
    faults |= controls & in_string;
    scalar_ends[i] = ~(mask_of(IsOfNumberOrWord{}, start) | in_string);
    brackets[i] = (mask_of(IsBracket{}, start) & ~in_string) | controls;
  }
  return faults == 0;
}

}  // namespace mrlocal::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mrlocal::detail {

bool JsonText::mark(std::string_view block, Bitmaps& bitmaps) {
  static_assert(padding >= 64, "a line that may be searched must end within the whole steps");
  const std::size_t steps = block.size() / 64;
  auto& [scalar_ends, brackets] = bitmaps;
  scalar_ends.resize(steps + 1);  // `next` reads a word at any byte.
  brackets.resize(steps + 1);
  text_ = block.data();
  scalar_ends_ = reinterpret_cast<const char*>(scalar_ends.data());
  brackets_ = reinterpret_cast<const char*>(brackets.data());
  return MRLOCAL_KERNEL(mark_json)(text_, steps, scalar_ends.data(), brackets.data()) &&
         simdjson::validate_utf8(block);
}

}  // namespace mrlocal::detail
#endif
