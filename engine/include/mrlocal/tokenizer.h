// Cuts text into the tokens that people count.
//
//   struct Bigrams {
//     using Key = std::string_view;
//     using Value = std::int64_t;
//     mrlocal::Tokenizer tokenizer{{.tokens = mrlocal::Tokens::words, .lower = true, .ngram = 2}};
//
//     void map_block(std::string_view text, auto& out) const {
//       tokenizer.for_each(text, out, [&](std::string_view token) { out.emit(token, 1); });
//     }
//     static void combine(Value& total, Value more) { total += more; }
//   };

#pragma once

#include <bitset>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "mrlocal/text.h"

namespace mrlocal {

enum class Tokens {
  whitespace,  // Hadoop's rule: whatever lies between blanks.
  words,       // Letters, marks and digits, with inner apostrophes. ICU's dictionary cuts Chinese,
               // Japanese, Thai and the other scripts that have no spaces.
  chars,       // Each letter or digit, with the marks that follow it.
};

// Thread-safe. Bytes that are not UTF-8 are taken for letters.
class Tokenizer {
 public:
  static constexpr std::size_t max_ngram = 100;

  struct Settings {
    Tokens tokens = Tokens::whitespace;
    bool lower = false;
    std::size_t ngram = 1;  // Runs of this many tokens within a line, joined by a space.
    std::vector<std::string> stopwords = {};  // Dropped, with any n-gram that holds one.
  };

  explicit Tokenizer(const Settings& settings);

  // Whether the text has to be UTF-8 for the tokens to be right.
  bool reads_characters() const { return tokens_ != Tokens::whitespace || lower_; }
  // For a job's `cut_at`.
  std::string_view cut_at() const { return ngram_ == 1 ? blanks : ""; }

  // Calls `visit(token)`. `out` is the job's, and lends its scratch buffer.
  void for_each(std::string_view text, auto& out, auto visit) const {
    if (reads_characters()) text = rewrite(text, out.scratch(max_growth * text.size() + 1));
    if (ngram_ == 1 && stopwords_.empty()) return for_each_word(text, visit);
    Window window(ngram_);
    for_each_line(text, [&](std::string_view line) {
      window.clear();
      for_each_word(line, [&](std::string_view word) {
        if (is_stopword(word)) return window.clear();
        if (window.push(word)) visit(window.text());
      });
    });
  }

 private:
  static constexpr std::size_t max_growth = 3;

  // The last few words. Usually they are one space apart already, and need not be copied.
  class Window {
   public:
    explicit Window(std::size_t size) : size_(size) {}
    void clear() { words_.clear(); }

    // Returns whether it is full.
    bool push(std::string_view word) {
      const bool follows = !words_.empty() && word.data()[-1] == ' ' &&
                           words_.back().data() + words_.back().size() + 1 == word.data();
      adjacent_ = follows ? adjacent_ + 1 : 1;
      if (words_.size() == 4 * max_ngram) words_.erase(words_.begin(), words_.end() - max_ngram);
      words_.push_back(word);
      return words_.size() >= size_;
    }

    std::string_view text() {
      const auto last = std::span(words_).last(size_);
      if (adjacent_ >= size_) return {last.front().data(), last.back().data() + last.back().size()};
      joined_.clear();
      for (const std::string_view word : last) {
        joined_.append(word);
        joined_.append(" ");
      }
      return {joined_.data(), joined_.size() - 1};
    }

   private:
    std::size_t size_;
    std::size_t adjacent_ = 0;
    std::vector<std::string_view> words_;
    detail::ByteBuffer joined_;
  };

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  // Writes the same lines to `out`, but with the tokens between blanks.
  std::string_view rewrite(std::string_view text, char* out) const;

  // A cheap hash, which spares most words the look-up.
  static std::size_t outline_of(std::string_view word) {
    return (word.size() * 0x9E5 + static_cast<unsigned char>(word.front()) * 0x83U +
            static_cast<unsigned char>(word.back())) %
           outlines;
  }
  bool is_stopword(std::string_view word) const {
    return !stopwords_.empty() && outlines_[outline_of(word)] && stopwords_.contains(word);
  }

  static constexpr std::size_t outlines = 1 << 15;

  Tokens tokens_;
  bool lower_;
  std::size_t ngram_;
  std::unordered_set<std::string, Hash, std::equal_to<>> stopwords_;
  std::bitset<outlines> outlines_;
};

}  // namespace mrlocal
