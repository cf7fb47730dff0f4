// Rewrites text so that its tokens lie between blanks, where the SIMD scanner finds them. ASCII
// takes a loop that the compiler vectorises; ICU sees only the words that need it.

#include "mrlocal/tokenizer.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "mrlocal/error.h"
#include "text/unicode_tokens.h"

namespace mrlocal {
namespace {

// All ones or all zeros. With these in place of bools, the loops below vectorise.
using Mask = unsigned char;

constexpr Mask in_range(char c, char low, char high) {
  return static_cast<Mask>(c - low) <= static_cast<Mask>(high - low) ? 0xFF : 0;
}
constexpr Mask is_alphanumeric(char c) {
  return in_range(static_cast<char>(c | 0x20), 'a', 'z') | in_range(c, '0', '9');
}
constexpr Mask is_line_end(char c) { return in_range(c, '\n', '\n') | in_range(c, '\r', '\r'); }
constexpr bool is_blank(char c) {
  return static_cast<unsigned char>(c) <= ' ' && blanks.find(c) != blanks.npos;
}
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

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (std::size_t at = 0; (at = text.find(from)) != text.npos;
       text.remove_prefix(at + from.size()))
    replaced.append(text.substr(0, at)).append(to);
  return replaced.append(text);
}

}  // namespace

struct Tokenizer::Stopwords {
  std::string text;
  absl::flat_hash_set<std::string_view> words;  // In `text`.
};

Tokenizer::Tokenizer(const Settings& settings)
    : tokens_(settings.tokens),
      lower_(settings.lower),
      nfkc_(settings.nfkc),
      ngram_(settings.ngram),
      longest_(std::max(ngram_, settings.longest_ngram)) {
  if (ngram_ < 1 || longest_ > max_ngram) {
    throw Error(Error::Kind::usage,
                to_text("an n-gram must have from 1 to ", max_ngram, " tokens"));
  }
  const auto stopwords = std::make_shared<Stopwords>();
  const auto add = [&](std::string_view word) { stopwords->text.append(word) += ' '; };
  detail::ByteBuffer buffer;
  for (const std::string& given : settings.stopwords) {
    for_each_word(rewrite(given, buffer.room(room_for(given))), [&](auto word) {
      add(word);
      // A word processor curls the apostrophes of the list, or those of the text.
      if (tokens_ != Tokens::words) return;
      if (word.find('\'') != word.npos) add(replace_all(word, "'", "\u2019"));
      if (word.find("\u2019") != word.npos) add(replace_all(word, "\u2019", "'"));
    });
  }
  for_each_word(stopwords->text, [&](std::string_view word) { stopwords->words.insert(word); });
  if (!stopwords->words.empty()) stopwords_ = stopwords;
}

bool Tokenizer::is_stopword(std::string_view word) const {
  return stopwords_->words.contains(word);
}

std::string_view Tokenizer::Window::join(std::size_t count) {
  joined_.clear();
  for (const std::string_view word : std::span(words_).last(count)) {
    joined_.append(word);
    joined_.append(" ");
  }
  return {joined_.data(), joined_.size() - 1};
}

void Tokenizer::Window::copy_words() {
  words_.erase(words_.begin(),
               words_.end() - static_cast<std::ptrdiff_t>(std::min(words_.size(), size_ - 1)));
  detail::ByteBuffer copies;
  for (const std::string_view word : words_) copies.append(word);
  const char* next = copies.data();
  for (std::string_view& word : words_)
    word = {std::exchange(next, next + word.size()), word.size()};
  copies_ = std::move(copies);
  adjacent_ = 0;
}

std::string_view Tokenizer::first_piece(std::string_view text) const {
  constexpr std::size_t usual_size = 96 << 10;  // More than the engine's blocks of short lines.
  if (text.size() <= usual_size) return text;
  return text.substr(0, tokens_ == Tokens::whitespace ? text.find_first_of(blanks, usual_size)
                                                      : detail::find_word_gap(text, usual_size));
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
    if (const std::string_view words = text.substr(start, end - start); !words.empty())
      out = detail::rewrite_unicode(nfkc_ ? detail::to_nfkc(words) : words, tokens_, lower_, out);
    text.remove_prefix(end);
  }
  return {first, out};
}

}  // namespace mrlocal
