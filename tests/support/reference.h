// A MapReduce too plain to be wrong. It shares no code with the engine, which must equal it.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mrlocal::testing::reference {

struct Line {
  std::size_t offset;
  std::string text;
  bool operator==(const Line&) const = default;
};

inline std::vector<Line> records(std::string_view text, std::string_view delimiter = {}) {
  std::vector<Line> all;
  std::size_t start = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (std::size_t i = start; i < text.size();) {
    const std::string_view rest = text.substr(i);
    const std::size_t ends = !delimiter.empty() ? rest.starts_with(delimiter) * delimiter.size()
                             : rest.starts_with("\r\n") ? 2
                                                        : rest[0] == '\n' || rest[0] == '\r';
    if (ends > 0) all.push_back({start, std::string(text.substr(start, i - start))});
    i += ends > 0 ? ends : 1;
    if (ends > 0) start = i;
  }
  if (start < text.size()) all.push_back({start, std::string(text.substr(start))});
  return all;
}

inline std::vector<std::string> words(std::string_view line) {
  std::vector<std::string> all(1);
  for (const char c : line) {
    if (c != ' ' && c != '\t' && c != '\f' && c != '\n' && c != '\r') {
      all.back() += c;
    } else if (!all.back().empty()) {
      all.emplace_back();
    }
  }
  if (all.back().empty()) all.pop_back();
  return all;
}

inline std::size_t partition(std::string_view key, std::size_t parts) {
  std::int64_t hash = 1;
  for (const char c : key) hash = (hash * 31 + static_cast<signed char>(c)) & 0xFFFFFFFF;
  return static_cast<std::size_t>(hash & 0x7FFFFFFF) % parts;
}

// `map(line, emit)` emits pairs of strings; `reduce(values)` returns the text of a key's value.
std::vector<std::string> run(const std::vector<std::string>& files, std::size_t parts, auto map,
                             auto reduce) {
  std::map<std::string, std::vector<std::string>> groups;
  for (const std::string& file : files) {
    for (const Line& line : records(file)) {
      map(line, [&](const std::string& key, std::string value) {
        groups[key].push_back(std::move(value));
      });
    }
  }
  std::vector<std::string> output(parts);
  for (const auto& [key, values] : groups)
    output[partition(key, parts)].append(key).append("\t").append(reduce(values)).append("\n");
  return output;
}

inline std::vector<std::string> count_words(const std::vector<std::string>& files,
                                            std::size_t parts) {
  const auto map = [](const Line& line, auto emit) {
    for (const std::string& word : words(line.text)) emit(word, "");
  };
  return run(files, parts, map, [](const auto& values) { return std::to_string(values.size()); });
}

}  // namespace mrlocal::testing::reference
