#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "mrlocal/temporary_directory.h"

namespace mrlocal::testing {

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

// The content of every file below `directory`, by relative path. A directory's is "/".
inline std::map<std::string, std::string> read_tree(const std::string& directory) {
  std::map<std::string, std::string> tree;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    tree[entry.path().lexically_relative(directory)] =
        entry.is_directory() ? "/" : read_file(entry);
  }
  return tree;
}

inline std::vector<std::string> read_parts(const std::string& directory) {
  std::vector<std::string> parts;
  for (auto& [name, content] : read_tree(directory)) {
    if (name.starts_with("part-")) parts.push_back(std::move(content));
  }
  return parts;
}

class Sandbox : public TemporaryDirectory {
 public:
  std::string operator/(std::string_view name) const { return path() + "/" + std::string(name); }

  // Returns the file's path.
  std::string write(std::string_view name, std::string_view content) const {
    const std::filesystem::path file = *this / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << content;
    return file;
  }
};

}  // namespace mrlocal::testing
