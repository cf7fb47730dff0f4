#include "shuffle/classifier.h"

#include <array>
#include <bit>
#include <utility>

#include "mrlocal/detail/record.h"
#include "record/key.h"

namespace mrlocal::detail {
namespace {

std::uint64_t word_at_unpadded(std::string_view key, std::size_t depth) {
  std::array<char, 8> bytes{};
  return word_at({bytes.data(), key.copy(bytes.data(), bytes.size(), depth)}, 0);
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
  }
}

[[gnu::always_inline]] inline std::uint32_t Classifier::range_of(std::string_view key) const {
  for (const Node* node = nodes_.data();;) {
    if (!node->prefix.empty()) {
      const int order = key.compare(node->from, node->prefix.size(), node->prefix);
      if (order != 0) return order < 0 ? node->below.front() : node->below.back();
    }
    const std::uint64_t word = word_at(key, node->from + node->prefix.size());
    const std::uint64_t* const words = node->words.data();
    std::size_t i = 0;
    for (std::size_t half = node->words.size() / 2; half > 0; half /= 2) {
      i += half & -static_cast<std::size_t>(words[i + half - 1] < word);
    }
    const bool ties = words[i] == word;
    if (!(ties & !is_last_word(word))) return node->below[i + ties];
    node = &nodes_[node->child[i]];
  }
}

void Classifier::classify(std::string_view records, std::vector<std::uint32_t>& ranges) const {
  for_each_record(records,
                  [&](const char*, Record record) { ranges.push_back(range_of(record.key)); });
}

}  // namespace mrlocal::detail
