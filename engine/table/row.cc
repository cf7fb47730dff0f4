#include <algorithm>
#include <cmath>

#include "absl/strings/str_replace.h"
#include "table/table_file.h"

namespace mrlocal {
namespace {

// "1.200,5" as "1200.5". Empty unless any points stand between groups of three digits.
std::string with_decimal_point(std::string_view text) {
  text = trim(text);
  const std::size_t comma = std::min(text.find_first_of(",eE"), text.size());
  const std::size_t first_point = text.find('.');
  const std::size_t first_digit = text.find_first_of("123456789");
  if (first_point != text.npos &&
      (first_point > comma || first_point <= first_digit || first_point - first_digit > 3)) {
    return {};
  }
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool ends_group = i >= first_point && i < comma && (comma - i) % 4 == 0;
    if (ends_group != (text[i] == '.')) return {};
    if (!ends_group) plain += text[i] == ',' ? '.' : text[i];
  }
  return plain;
}

}  // namespace

void append_escaped(std::string& line, std::string_view field) {
  constexpr std::string_view breaks = "\t\n\r";
  constexpr std::string_view escapes = "tnr\\\t\n\r";
  std::size_t start = 0;
  find_each_of(field, "\t\n\r\\", [&](std::size_t i) {
    const bool is_backslash = field[i] == '\\';
    if (is_backslash && (i + 1 == field.size() || escapes.find(field[i + 1]) == escapes.npos))
      return true;
    line += field.substr(start, i - start);
    line += {'\\', is_backslash ? '\\' : escapes[breaks.find(field[i])]};
    start = i + 1;
    return true;
  });
  line += field.substr(start);
}

std::optional<Decimal> parse_cell(std::string_view text, bool decimal_comma) {
  return decimal_comma ? parse_number<Decimal>(with_decimal_point(text))
                       : parse_number<Decimal>(text);
}

const TableLayout& Row::layout() const { return batch_.file->layout; }

std::optional<Decimal> Row::number(std::size_t field) const {
  const std::string_view cell = fields_[field];
  if (Decimal value; batch_.padded.pads(cell) && detail::parse_short_cell(cell, value))
    return value;
  return parse_cell(cell, batch_.file->syntax.decimal_comma);
}

std::optional<double> Row::real(std::size_t field) const {
  const std::string_view cell = fields_[field];
  const auto number = batch_.file->syntax.decimal_comma
                          ? parse_number<double>(with_decimal_point(cell))
                          : parse_number<double>(trim(cell));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string_view Row::join(std::size_t first, std::size_t last, std::string& buffer) const {
  if (first == last) return "";
  if (batch_.needs_escapes) {
    buffer.clear();
    for (std::size_t field = first; field != last; ++field) {
      append_escaped(buffer, fields_[field]);
      buffer += '\t';
    }
    return {buffer.data(), buffer.size() - 1};
  }
  std::size_t size = 0;
  for (std::size_t field = first; field != last; ++field) size += fields_[field].size() + 1;
  if (buffer.size() < size) buffer.resize(size);
  char* out = buffer.data();
  for (std::size_t field = first; field != last; ++field) {
    out = detail::copy_exact(out, fields_[field]);
    *out++ = '\t';
  }
  return {buffer.data(), size - 1};
}

void Row::reject(std::string_view problem) const {
  batch_.file->reject(text(), problem, *batch_.context);
}

bool Row::reject_field(std::size_t field, std::string_view expected) const {
  const detail::TableFile& file = *batch_.file;
  if (file.syntax.skip_bad) return reject(""), false;
  const std::string label = file.columns[std::min(field, file.columns.size() - 1)].label();
  if (!has(field)) {
    const std::string number = label.substr(label.find(' ') + 1);
    const bool is_name = number.size() > 2 && file.first_text.find(number) != std::string::npos;
    reject(
        to_text("the row lacks ", label, ": ", quote(text(), 200),
                is_name ? to_text("; for the column of that name, write '\"", number, "\"'") : ""));
    return false;
  }
  const std::string_view cell = fields_[field];
  std::string problem = to_text(label, " is ", quote(cell, 60), ", which is not ", expected);
  if (!file.syntax.decimal_comma && cell.find(',') != cell.npos &&
      parse_number<Decimal>(with_decimal_point(cell))) {
    problem +=
        "; if its comma is a decimal mark, and does not separate thousands, pass --decimal-comma";
  } else if (cell.find(',') != cell.npos &&
             parse_number<Decimal>(absl::StrReplaceAll(std::string(cell), {{",", ""}}))) {
    problem += ": commas between thousands are not read, so save the table without them";
  } else if (cell == "\\N") {
    problem += "; if that is MySQL's null, pass --escape";
  } else if (text() == file.first_text) {
    problem += "; if this row is a header, pass --skip-header or name the columns";
  }
  reject(problem);
  return false;
}

}  // namespace mrlocal
