// Rewrites text so that its tokens lie between blanks, where the SIMD scanner finds them. ASCII
// takes a loop that the compiler vectorises; ICU sees only the words that need it.

#include "mrlocal/tokenizer.h"

#include <unicode/ubrk.h>
#include <unicode/ucasemap.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utext.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "mrlocal/error.h"

namespace mrlocal {
namespace {

constexpr std::string_view curly_apostrophe = "\u2019";
constexpr UChar32 curly_apostrophe_code = 0x2019;

// All ones or all zeros. With these in place of bools, the loops below vectorise.
using Mask = unsigned char;

constexpr Mask in_range(char c, char low, char high) {
  return static_cast<Mask>(c - low) <= static_cast<Mask>(high - low) ? 0xFF : 0;
}
constexpr Mask is_alphanumeric(char c) {
  return in_range(static_cast<char>(c | 0x20), 'a', 'z') | in_range(c, '0', '9');
}
constexpr Mask is_line_end(char c) { return in_range(c, '\n', '\n') | in_range(c, '\r', '\r'); }
constexpr bool is_blank(char c) { return c == ' ' || (in_range(c, '\t', '\r') && c != '\v'); }
constexpr char to_lower(char c, char case_bit) {
  return static_cast<char>(c | (case_bit & in_range(c, 'A', 'Z')));
}

char* rewrite_ascii(std::string_view text, Tokens tokens, bool lower, char* __restrict out) {
  const char case_bit = lower ? 0x20 : 0;
  const std::size_t size = text.size();
  const char* __restrict const in = text.data();
  if (tokens == Tokens::whitespace) {
    for (std::size_t i = 0; i < size; ++i) out[i] = to_lower(in[i], case_bit);
    return out + size;
  }
  const auto kept = [case_bit](char c) {
    const Mask keep = is_alphanumeric(c) | is_line_end(c);
    return static_cast<char>((to_lower(c, case_bit) & keep) | (' ' & ~keep));
  };
  if (tokens == Tokens::chars) {
    for (std::size_t i = 0; i < size; ++i) {
      out[2 * i] = kept(in[i]);
      out[2 * i + 1] = ' ';
    }
    return out + 2 * size;
  }
  for (std::size_t i = 0; i < size; ++i) out[i] = kept(in[i]);
  for (std::size_t i = text.find('\'', 1); i < size - 1; i = text.find('\'', i + 1)) {
    if (is_alphanumeric(in[i - 1]) && is_alphanumeric(in[i + 1])) out[i] = '\'';
  }
  return out + size;
}

void require(UErrorCode status) {
  if (U_FAILURE(status))
    throw Error(Error::Kind::limit, to_text("ICU failed: ", u_errorName(status)));
}

struct Character {
  // Invalid bytes have a negative code.
  static Character at(std::string_view text, std::size_t start) {
    std::size_t end = start;
    UChar32 code = 0;
    if (start < text.size())
      U8_NEXT(reinterpret_cast<const std::uint8_t*>(text.data()), end, text.size(), code);
    const bool is_letter = code < 0 || is_common_han(code);
    return {code, is_letter ? U_GC_LO_MASK : U_GET_GC_MASK(code), end - start};
  }
  // Nearly all of Chinese text, which is so spared the look-ups.
  static bool is_common_han(UChar32 code) { return code >= 0x4E00 && code <= 0x9FFF; }

  bool is_letter_or_digit() const {
    return (category & (U_GC_L_MASK | U_GC_ND_MASK | U_GC_NL_MASK)) != 0;
  }
  bool is_mark() const { return (category & U_GC_M_MASK) != 0; }
  bool is_apostrophe() const { return code == '\'' || code == curly_apostrophe_code; }
  bool needs_dictionary() const {
    constexpr UChar32 thai = 0x0E00;
    if (code < thai) return false;
    return is_common_han(code) || uscript_hasScript(code, USCRIPT_HAN) ||
           uscript_hasScript(code, USCRIPT_HIRAGANA) || uscript_hasScript(code, USCRIPT_KATAKANA) ||
           u_getIntPropertyValue(code, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
  }

  UChar32 code;
  std::uint32_t category;
  std::size_t size;
};

// One thread's ICU objects, which are too dear to make per word.
class Icu {
 public:
  // The result lasts until the next call.
  std::string_view to_lower(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    if (!cases_.isValid()) cases_.adoptInstead(ucasemap_open("", 0, &status));
    const std::size_t room = 2 * text.size();
    const std::int32_t size =
        ucasemap_utf8ToLower(cases_.getAlias(), lowered_.room(room), length(room), text.data(),
                             length(text.size()), &status);
    require(status);
    return {lowered_.data(), static_cast<std::size_t>(size)};
  }

  // Writes a run of letters with a space at each boundary that the dictionary finds.
  char* cut(std::string_view run, char* out) {
    UErrorCode status = U_ZERO_ERROR;
    if (!words_.isValid()) words_.adoptInstead(ubrk_open(UBRK_WORD, "", nullptr, 0, &status));
    UText text = UTEXT_INITIALIZER;
    utext_openUTF8(&text, run.data(), length(run.size()), &status);
    ubrk_setUText(words_.getAlias(), &text, &status);
    utext_close(&text);
    require(status);
    for (std::int32_t start = 0, end = 0; (end = ubrk_next(words_.getAlias())) != UBRK_DONE;
         start = end) {
      const std::string_view word(run.data() + start, run.data() + end);
      if (Character::at(word, 0).is_apostrophe()) continue;
      out = detail::copy_exact(out, word);
      *out++ = ' ';
    }
    return out;
  }

 private:
  static std::int32_t length(std::size_t size) {
    if (size > std::numeric_limits<std::int32_t>::max()) {
      throw Error(Error::Kind::limit, "text with no blank in it is past the limit of 1 GiB");
    }
    return static_cast<std::int32_t>(size);
  }

  icu::LocalUCaseMapPointer cases_;
  icu::LocalUBreakIteratorPointer words_;
  detail::ByteBuffer lowered_;
};

char* rewrite_unicode(std::string_view text, Tokens tokens, bool lower, char* out) {
  static thread_local Icu icu;
  if (lower) text = icu.to_lower(text);
  if (tokens == Tokens::whitespace) return detail::copy_exact(out, text);

  Character next = Character::at(text, 0);
  for (std::size_t start = 0; start < text.size();) {
    std::size_t end = start + next.size;
    if (next.is_letter_or_digit()) {
      bool needs_dictionary = false;
      bool all_valid = true;
      for (;; end += next.size) {
        needs_dictionary = needs_dictionary || (tokens == Tokens::words && next.needs_dictionary());
        all_valid = all_valid && next.code >= 0;
        next = Character::at(text, end);
        if (next.is_mark()) continue;
        const bool is_inner =
            next.is_apostrophe() && Character::at(text, end + next.size).is_letter_or_digit();
        if (tokens == Tokens::chars || !(next.is_letter_or_digit() || is_inner)) break;
      }
      const std::string_view run = text.substr(start, end - start);
      out = needs_dictionary && all_valid ? icu.cut(run, out) : detail::copy_exact(out, run);
      if (tokens == Tokens::chars) *out++ = ' ';
    } else {
      *out++ = is_line_end(text[start]) ? '\n' : ' ';
      next = Character::at(text, end);
    }
    start = end;
  }
  return out;
}

}  // namespace

Tokenizer::Tokenizer(const Settings& settings)
    : tokens_(settings.tokens), lower_(settings.lower), ngram_(settings.ngram) {
  if (ngram_ < 1 || ngram_ > max_ngram) {
    throw Error(Error::Kind::usage,
                to_text("an n-gram must have from 1 to ", max_ngram, " tokens"));
  }
  const auto add = [this](const std::string& word) {
    outlines_.set(outline_of(word));
    stopwords_.insert(word);
  };
  for (const std::string& given : settings.stopwords) {
    if (given.empty()) continue;
    std::string word(max_growth * given.size(), '\0');
    word.resize(static_cast<std::size_t>(
        rewrite_unicode(given, Tokens::whitespace, lower_, word.data()) - word.data()));
    add(word);
    // A list is typed with straight apostrophes, and a word processor curls those of the text.
    const std::size_t apostrophe = word.find('\'');
    if (tokens_ == Tokens::words && apostrophe != word.npos)
      add(word.replace(apostrophe, 1, curly_apostrophe));
  }
}

std::string_view Tokenizer::rewrite(std::string_view text, char* out) const {
  char* const first = out;
  while (!text.empty()) {
    // ICU gets the whole blank-delimited word around the next byte that is not ASCII, and some of
    // the words after it, while they start with such a byte.
    std::size_t start = ascii_prefix(text);
    std::size_t end = start;
    if (start < text.size()) {
      const auto leads_on = [&](std::size_t i) {
        return i - start < 4096 && i + 1 < text.size() && (text[i + 1] & 0x80) != 0;
      };
      while (end < text.size() && (!is_blank(text[end]) || leads_on(end))) ++end;
      while (start > 0 && !is_blank(text[start - 1])) --start;
    }
    if (start > 0) out = rewrite_ascii(text.substr(0, start), tokens_, lower_, out);
    if (end > start) out = rewrite_unicode(text.substr(start, end - start), tokens_, lower_, out);
    text.remove_prefix(end);
  }
  return {first, out};
}

}  // namespace mrlocal
