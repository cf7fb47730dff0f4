// Finds a key's range: a branch-free binary search on one word of the key, and on later words only
// among range starts that tie on it. A long shared prefix costs one comparison.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mrlocal::detail {

struct Classified {
  std::uint32_t range;
  std::uint32_t size;  // Of the stored record.
};

class Classifier {
 public:
  // `starts` is sorted, begins with the empty key, and must outlive this.
  explicit Classifier(std::span<const std::string> starts);

  // Appends the range of each of these padded records.
  void classify(std::string_view records, std::vector<Classified>& all) const;

 private:
  // Tells apart some neighbouring starts, which all share `prefix` from byte `from` on.
  struct Node {
    std::uint64_t word_of(std::string_view key) const;
    // How many of `words` are below each of these.
    template <std::size_t count>
    std::array<std::size_t, count> search(const std::array<std::uint64_t, count>& sought) const;

    std::size_t from = 0;
    std::string_view prefix;
    std::vector<std::uint64_t> words;  // Their distinct next words, then at least one sentinel.
    std::vector<std::uint64_t> tree;   // The same, arranged for searching.
    std::vector<std::uint32_t> below;  // Per word: the range of a key that is just below it.
    std::vector<std::uint32_t> child;  // Per word, unless the keys end there.
  };

  std::uint32_t range_of(const char* record, std::uint64_t word, std::size_t found) const;

  std::vector<Node> nodes_;
};

}  // namespace mrlocal::detail
