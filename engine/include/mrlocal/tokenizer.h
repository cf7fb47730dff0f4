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

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mrlocal/text.h"

namespace mrlocal {

// `words` and `chars` are in Unicode's composed form, NFC. A soft hyphen or another invisible
// format character is left out, and does not end a word.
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
    // Each is cut into tokens as the text is. Those are dropped, with any n-gram that holds one.
    std::vector<std::string> stopwords = {};
    std::size_t longest_ngram = ngram;  // Runs of each length up to this are taken too.
    bool nfkc = false;                  // Put the text in Unicode's compatibility form first.
  };

  explicit Tokenizer(const Settings& settings);

  // Whether the text has to be UTF-8 for the tokens to be right.
  bool reads_characters() const { return tokens_ != Tokens::whitespace || lower_ || nfkc_; }
  // For a job's `cut_at`.
  std::string_view cut_at() const { return longest_ == 1 ? blanks : ""; }

  // Calls `visit(token)`. `out` is the job's, and lends its scratch buffer.
  void for_each(std::string_view text, auto& out, auto visit) const {
    Window window(longest_);
    while (!text.empty()) {
      std::string_view piece = text;
      if (reads_characters()) piece = first_piece(text);
      text.remove_prefix(piece.size());
      if (reads_characters()) piece = rewrite(piece, out.scratch(room_for(piece)));
      if (longest_ > 1) {
        for_each_ngram(piece, window, visit);
        if (!text.empty()) window.copy_words();
      } else if (stopwords_) {
        for_each_word(piece, [&](std::string_view word) {
          if (!is_stopword(word)) visit(word);
        });
      } else {
        for_each_word(piece, visit);
      }
    }
  }

 private:
  struct Stopwords;

  // The last few words. Usually they are one space apart already, and need not be copied.
  class Window {
   public:
    explicit Window(std::size_t size) : size_(size) {}
    void clear() { words_.clear(); }

    // Returns how many words it has.
    std::size_t push(std::string_view word) {
      const bool follows = !words_.empty() &&
                           words_.back().data() + words_.back().size() + 1 == word.data() &&
                           word.data()[-1] == ' ';
      adjacent_ = follows ? adjacent_ + 1 : 1;
      if (words_.size() == 4 * max_ngram) words_.erase(words_.begin(), words_.end() - max_ngram);
      words_.push_back(word);
      return std::min(words_.size(), size_);
    }

    // That of the last `count` words, of which `last` is the last.
    std::string_view text(std::size_t count, std::string_view last) {
      if (adjacent_ < count) return join(count);
      return {words_[words_.size() - count].data(), last.data() + last.size()};
    }

    // Lets the words outlast the text that they are in.
    void copy_words();

   private:
    std::string_view join(std::size_t count);

    std::size_t size_;
    std::size_t adjacent_ = 0;
    std::vector<std::string_view> words_;
    detail::ByteBuffer joined_;
    detail::ByteBuffer copies_;
  };

  // The window may hold the words that came before `text` in its first line.
  void for_each_ngram(std::string_view text, Window& window, auto& visit) const {
    const bool has_stopwords = stopwords_ != nullptr;
    const std::size_t shortest = ngram_;
    for_each_line(text, [&](std::string_view line) {
      for_each_word(
          line, [&, has_stopwords, shortest](std::string_view word) __attribute__((always_inline)) {
            if (has_stopwords && is_stopword(word)) return window.clear();
            for (std::size_t count = window.push(word); count >= shortest; --count)
              visit(window.text(count, word));
          });
      if (line.data() + line.size() != text.data() + text.size()) window.clear();
    });
  }

  // As much of `text` as is rewritten at once, so that a long line needs no long buffers. It ends
  // between two tokens.
  std::string_view first_piece(std::string_view text) const;
  // One character may become eleven times as long in NFKC, and then three times as long again.
  std::size_t room_for(std::string_view text) const { return (nfkc_ ? 33 : 3) * text.size() + 1; }
  // Writes the same lines to `out`, but with the tokens between blanks.
  std::string_view rewrite(std::string_view text, char* out) const;
  bool is_stopword(std::string_view word) const;

  Tokens tokens_;
  bool lower_;
  bool nfkc_;
  std::size_t ngram_;
  std::size_t longest_;
  std::shared_ptr<const Stopwords> stopwords_;  // Null if there are none.
};

}  // namespace mrlocal
