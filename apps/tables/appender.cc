#include "tables/appender.h"

#include "mrlocal/text.h"

namespace mrlocal::tables {
namespace {

void append_json_string(std::string& quoted, std::string_view text) {
  quoted += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    const bool is_control = static_cast<unsigned char>(c) < ' ';
    is_control ? append_text(quoted, "\\u00", c / 16, "0123456789abcdef"[c % 16])
               : void(quoted += c);
  }
  quoted += '"';
}

void append_member(std::string& row, std::string_view name) {
  append_json_string(row += ',', name);
  row += ':';
}

}  // namespace

Appender::Appender(const Side& left, const Side& right, bool escapes)
    : left_(left.layout), right_(right.layout), escapes_(escapes) {
  auto taken = left.names;
  taken.insert(right.names.begin(), right.names.end());
  for (const std::string& own : right.names) {
    if (!left.names.contains(own)) continue;
    std::string& name = new_names_[own] = own;
    while (!taken.insert(name).second) name.insert(0, "right_");
  }
  for (std::size_t i = 0; i < right_.rest.size(); ++i)
    append_member(members_.emplace_back(), name(i));
  const std::string special =
      left_.delimiter.empty() ? std::string(blanks)
                              : to_text("\n\r", left_.delimiter.size() == 1 ? left_.delimiter : "",
                                        left_.quotes ? "\"" : "", escapes ? "\\" : "");
  for (const char c : special) is_special_[static_cast<unsigned char>(c)] = true;
}

std::string_view Appender::renamed(std::string_view name) const {
  const auto found = new_names_.find(absl::string_view(name.data(), name.size()));
  return found == new_names_.end() ? name : found->second;
}

std::string Appender::name(std::size_t field) const {
  if (field >= right_.rest.size() || right_.rest[field] >= right_.names.size())
    return to_text("field", field + 1);
  return std::string(renamed(right_.names[right_.rest[field]]));
}

void Appender::append_json(std::string& row, std::size_t field, std::string_view cell) const {
  if (right_.format == TableFormat::jsonl)
    return field % 2 == 0 ? append_member(row, renamed(cell)) : void(row += cell);
  field < members_.size() ? void(row += members_[field]) : append_member(row, name(field));
  append_json_string(row, cell);
}

void Appender::append(std::string& row, std::size_t field, std::string_view cell) const {
  if (writes_json()) return append_json(row, field, cell);
  const bool at_blanks = left_.delimiter.empty();
  row += left_.delimiter;
  if (at_blanks || left_.is_spaced) row += ' ';
  bool is_plain = at_blanks
                      ? !cell.empty()
                      : left_.delimiter.size() == 1 || cell.find(left_.delimiter) == cell.npos;
  for (const char c : cell) is_plain &= !is_special_[static_cast<unsigned char>(c)];
  if (is_plain) return void(row += cell);
  if (left_.format == TableFormat::tsv && !left_.quotes) return append_escaped(row, cell);
  row += '"';
  for (const char c : cell) row.append(c == '"' || (c == '\\' && escapes_) ? 2 : 1, c);
  row += '"';
}

std::string Appender::nothing() const {
  std::string row;
  for (std::size_t i = 0; i < right_.rest.size() && !writes_json(); ++i) append(row, i, "");
  return row;
}

std::string Appender::header() const {
  std::string row = left_.header;
  for (std::size_t i = 0; i < right_.rest.size() && !row.empty(); ++i) append(row, i, name(i));
  return row;
}

}  // namespace mrlocal::tables
