#include "shuffle/classifier.h"

#include <array>
#include <bit>
#include <utility>

#include "mrlocal/detail/record.h"
#include "record/key.h"
#include "record/prefetch.h"

namespace mrlocal::detail {
namespace {

// No key has these words. The sentinel is higher still.
constexpr std::uint64_t lowest_word = 0;
constexpr std::uint64_t highest_word = ~std::uint64_t{0} - 1;

std::uint64_t word_at_unpadded(std::string_view key, std::size_t depth) {
  std::array<char, 8> bytes{};
  return word_at({bytes.data(), key.copy(bytes.data(), bytes.size(), depth)}, 0);
}

// All but the last of 2^n sorted words, as a search tree: the root is at 1, and the children of
// place i are at 2i and 2i + 1. A step down it takes two instructions.
std::vector<std::uint64_t> as_tree(std::span<const std::uint64_t> sorted) {
  std::vector<std::uint64_t> tree(1);
  for (std::size_t gap = sorted.size(); gap > 1; gap /= 2) {
    for (std::size_t i = gap / 2 - 1; i < sorted.size(); i += gap) tree.push_back(sorted[i]);
  }
  return tree;
}

}  // namespace

Classifier::Classifier(std::span<const std::string> starts) {
  struct Pending {
    std::size_t first, last, from;
  };
  std::vector<Pending> pending = {{1, starts.size(), 0}};
  while (nodes_.size() < pending.size()) {
    const auto [first, last, from] = pending[nodes_.size()];
    Node& node = nodes_.emplace_back();
    node.from = from;
    if (first < last) {
      const std::size_t shared = common_prefix_unpadded(starts[first], starts[last - 1]);
      node.prefix = std::string_view(starts[first]).substr(from, shared - from);
    }
    const std::size_t depth = from + node.prefix.size();
    for (std::size_t i = first; i < last;) {
      const std::uint64_t word = word_at_unpadded(starts[i], depth);
      const std::size_t tie = i;
      while (i < last && word_at_unpadded(starts[i], depth) == word) ++i;
      node.words.push_back(word);
      node.below.push_back(static_cast<std::uint32_t>(tie - 1));
      node.child.push_back(static_cast<std::uint32_t>(pending.size()));
      if (!is_last_word(word)) pending.push_back({tie, i, depth + word_bytes});
    }
    node.words.resize(std::bit_ceil(node.words.size() + 1), ~std::uint64_t{0});
    node.below.push_back(static_cast<std::uint32_t>(last - 1));
    node.tree = as_tree(node.words);
  }
}

// A key that lacks the node's prefix is below or above all its words.
inline std::uint64_t Classifier::Node::word_of(std::string_view key) const {
  const int order = prefix.empty() ? 0 : key.compare(from, prefix.size(), prefix);
  if (order == 0) return word_at(key, from + prefix.size());
  return order < 0 ? lowest_word : highest_word;
}

// Each step of a search waits for the one before, so several searches go in step.
template <std::size_t count>
std::array<std::size_t, count> Classifier::Node::search(
    const std::array<std::uint64_t, count>& sought) const {
  std::array<std::size_t, count> found;
  found.fill(1);
  while (found[0] < tree.size()) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) found[i] += found[i] + (tree[found[i]] < sought[i]);
  }
  for (std::size_t& leaf : found) leaf -= tree.size();
  return found;
}

// Goes on from a search of the root.
inline std::uint32_t Classifier::range_of(const char* record, std::uint64_t word,
                                          std::size_t found) const {
  for (const Node* node = nodes_.data();;) {
    const bool ties = node->words[found] == word;
    if (!(ties & !is_last_word(word))) return node->below[found + ties];
    node = &nodes_[node->child[found]];
    word = node->word_of(Record::at(record).key);
    found = node->search<1>({word})[0];
  }
}

void Classifier::classify(std::string_view records, std::vector<Classified>& all) const {
  constexpr std::size_t in_step = 8;
  constexpr std::size_t at_once = 32 * in_step;
  const Node& root = nodes_.front();
  std::array<const char*, at_once> starts;
  std::array<std::uint64_t, at_once> words{};
  std::array<std::size_t, at_once> found;
  std::array<std::size_t, at_once> tied;
  for (const char *next = records.data(), *end = next + records.size(); next != end;) {
    all.resize(all.size() + at_once);
    Classified* const out = &all.back() + 1 - at_once;
    std::size_t count = 0;
    for (; count < at_once && next != end; ++count) {
      const Record record = Record::at(next);
      prefetch_past(next, record.end());
      starts[count] = std::exchange(next, record.end());
      words[count] = root.word_of(record.key);
      out[count].size = static_cast<std::uint32_t>(next - starts[count]);
    }
    for (std::size_t i = 0; i < count; i += in_step)
      store(&found[i], root.search(load<std::array<std::uint64_t, in_step>>(&words[i])));
    // Which keys need a second word is hard to predict, so those are listed first.
    std::size_t tied_count = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const bool ties = root.words[found[i]] == words[i];
      out[i].range = root.below[found[i] + ties];
      tied[tied_count] = i;
      tied_count += ties & !is_last_word(words[i]);
    }
    for (const std::size_t i : std::span(tied).first(tied_count))
      out[i].range = range_of(starts[i], words[i], found[i]);
    all.resize(all.size() - at_once + count);
  }
}

}  // namespace mrlocal::detail
