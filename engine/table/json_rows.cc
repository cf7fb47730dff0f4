// Reads JSON lines. The members that lead to a column are checked, and the rest only passed over.

#include <algorithm>
#include <charconv>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "table/batch_builder.h"
#include "table/json_shape.h"
#include "table/json_tokens.h"
#include "text/encoding_option.h"

namespace mrlocal::detail {
namespace {

using Member = JsonPaths::Member;

// It is given as it is written, so any size will do. Python's NaN and Infinity pass too.
bool is_scalar(std::string_view token) {
  std::size_t others = 0, points = 0;
  for (const char c : token) others += c < '0' || c > '9', points += c == '.';
  if (others == 0 || (others == 1 && points == 1 && token.size() > 1)) return true;
  double number = 0;
  const char* const end = token.data() + token.size();
  return token == "true" || token == "false" ||
         std::from_chars(token.data(), end, number).ptr == end;
}

bool is_container(std::string_view value) { return value[0] == '{' || value[0] == '['; }

class JsonRows final : public RowReader {
 public:
  JsonRows(const TableFile& file, std::string_view block, Context& context)
      : file_(file),
        context_(context),
        rest_(block),
        tokens_(block),
        shape_(block, !file.syntax.adds_rest),
        batch_(file, block, context),
        has_backslash_(block.find('\\') != block.npos),
        depths_(file.columns.size()),
        found_(file.columns.size()) {}

  const RowBatch* next() override {
    batch_.clear();
    needs_escapes_ = false;
    for (std::string_view line;
         !batch_.is_full() && !(line = take_line(rest_, file_.dialect)).empty();) {
      if (pick_as_before(line) || parse(line)) add_row(line);
    }
    const RowBatch* const batch = batch_.finish(needs_escapes_);
    if (batch != nullptr) count_found();
    return batch;
  }

 private:
  static constexpr std::size_t no_depth = ~std::size_t{0};

  void start_row() {
    size_ = file_.columns.size();
    std::string_view* const fields = batch_.fields(size_);
    for (std::size_t i = 0; i < depths_.size(); ++i) fields[i] = {}, depths_[i] = no_depth;
  }

  void add_row(std::string_view line) {
    std::string_view* const fields = batch_.fields(size_);
    for (std::size_t i = 0; i < depths_.size(); ++i) {
      found_[i] += depths_[i] != no_depth;
      if (file_.columns[i].characters != Column::whole) fields[i] = file_.columns[i].cut(fields[i]);
    }
    batch_.add_row(line, 0, size_);
  }

  // Returns false unless the line has the shape of the last one that was parsed.
  bool pick_as_before(std::string_view line) {
    start_row();
    return shape_.match(line, [&](const Member& member, std::string_view value, std::size_t depth) {
      const bool needs_tokens = file_.syntax.flattens && is_container(value);
      return !needs_tokens && set_columns(member, value, depth);
    });
  }

  // Returns false if it rejects the line.
  [[gnu::noinline]] bool parse(std::string_view line) {
    shape_.start(line);
    // Finding the tokens of many lines at once is quicker, but fails if any of them is bad.
    if (shape_.has_given_up() && !has_all_tokens_)
      has_all_tokens_ = tokens_->find({line.begin(), rest_.end()}) == simdjson::SUCCESS;
    const auto error = has_all_tokens_ == true ? simdjson::SUCCESS : tokens_->find(line);
    if (error == simdjson::SUCCESS) {
      start_row();
      JsonCursor cursor = tokens_->cursor(line);
      if (pick(cursor, file_.paths.members, 0) && cursor.position() == cursor.line_end) {
        shape_.finish(line);
        tokens_->resume_at(cursor);
        return true;
      }
    }
    batch_.reject(line, error == simdjson::UTF8_ERROR
                            ? "this is not UTF-8; name the file's encoding, such as " +
                                  encoding_option(file_.layout.file, "gbk")
                            : "this is not one JSON object on one line: " + quote(line, 60));
    return false;
  }

  // These return false if the line is malformed.
  bool pick(JsonCursor& shared, std::span<const Member> wanted, std::size_t depth) {
    JsonCursor cursor = shared;  // A local stays in registers.
    if (!cursor.take('{')) return false;
    for (bool more = cursor.peek() != '}'; more; more = cursor.take(',')) {
      const char* const start = cursor.position();
      if (!cursor.take('"')) return false;
      const std::string_view key = cursor.since(start);
      const std::string_view name = is_escaped(key) ? tokens_->unescape(key) : without_quotes(key);
      if (name.data() == nullptr || !cursor.take(':')) return false;
      if (depth == 0 && file_.syntax.on_member && members_.emplace(name).second)
        file_.syntax.on_member(name);
      const Member* const member = find(name, wanted);
      const char* const value_start = cursor.position();
      std::string_view value;
      if (member != nullptr && !member->inner.empty() && cursor.peek() == '{') {
        shared = cursor;
        if (!pick(shared, member->inner, depth + 1)) return false;
        cursor.next = shared.next;
        value = cursor.since(value_start);
        if (!member->columns.empty()) shape_.give_up();
      } else {
        value = cursor.take_value();
        if (value.empty()) return false;
        shape_.add_value(value, member, depth);
        if (member != nullptr && !member->inner.empty()) shape_.give_up();
      }
      if (member != nullptr && !member->columns.empty()) {
        if (!set_columns(*member, value, depth)) return false;
      } else if (file_.syntax.adds_rest && depth == 0) {
        batch_.fields(size_ + 1)[size_] =
            is_escaped(key) ? batch_.keep(tokens_->unescape(key)) : name;
        batch_.fields(size_ + 2)[size_ + 1] = value;
        size_ += 2;
      }
    }
    shared.next = cursor.next;
    return shared.take('}');
  }

  static const Member* find(std::string_view name, std::span<const Member> wanted) {
    for (const Member& member : wanted) {
      if (name.size() == member.name.size() && name == member.name) return &member;
    }
    return nullptr;
  }

  [[gnu::always_inline]] bool set_columns(const Member& member, std::string_view value,
                                          std::size_t depth) {
    needs_escapes_ |= is_container(value);
    if (is_container(value) ? file_.syntax.flattens && !flatten(value) : !to_cell(value))
      return false;
    // Of members with one name the last counts, and a name with a dot outranks a path.
    for (const std::size_t column : member.columns) {
      if (depth > depths_[column]) continue;
      depths_[column] = depth;
      batch_.fields(size_)[column] = {value.data(), value.size()};
    }
    return true;
  }

  // A string becomes its text, and null a null view.
  [[gnu::always_inline]] bool to_cell(std::string_view& token) {
    if (token == "null") return token = {}, true;
    if (token[0] != '"') return is_scalar(token);
    if (!is_escaped(token)) return token = without_quotes(token), true;
    needs_escapes_ = true;
    const std::string_view text = tokens_->unescape(token);
    token = batch_.keep(text);
    return text.data() != nullptr;
  }

  // An array or object becomes the text of its values, one to a line.
  bool flatten(std::string_view& container) {
    JsonCursor cursor = tokens_->cursor(container);
    std::string text;
    while (cursor.peek() != '\0') {
      if (cursor.kind() != JsonCursor::Kind::scalar) {
        ++cursor.next;
      } else if (std::string_view leaf = cursor.take_value(); cursor.peek() != ':') {
        if (!to_cell(leaf)) return false;
        text.append(leaf) += '\n';
      }
    }
    container = batch_.keep(text);
    return true;
  }

  bool is_escaped(std::string_view token) const {
    return has_backslash_ && token.find('\\') != token.npos;
  }
  static std::string_view without_quotes(std::string_view token) {
    return {token.data() + 1, std::max<std::size_t>(token.size(), 2) - 2};
  }

  // So that a name which no row has can be told from one that is rare.
  void count_found() {
    for (std::size_t i = 0; i < found_.size(); ++i) {
      const std::string& name = file_.columns[i].name;
      const bool is_first =
          &*std::ranges::find(file_.columns, name, &Column::name) == &file_.columns[i];
      if (is_first) context_.counter("Rows with the field", name) += std::exchange(found_[i], 0);
    }
  }

  const TableFile& file_;
  Context& context_;
  std::string_view rest_;
  Reused<JsonTokens> tokens_;
  JsonShape shape_;
  BatchBuilder batch_;
  bool has_backslash_;
  std::optional<bool> has_all_tokens_;  // Of the rest of the block, once they were looked for.
  bool needs_escapes_ = false;
  absl::flat_hash_set<std::string> members_;  // That `on_member` has had from this block.

  std::size_t size_ = 0;             // How many fields the row in hand has,
  std::vector<std::size_t> depths_;  // and how deep each column was found in it.
  std::vector<std::int64_t> found_;
};

// A path may be one member's name, or one up to its first dot and a path in that.
void add_path(std::vector<Member>& members, std::string_view path, std::size_t column) {
  const auto member = [&](std::string_view name) -> Member& {
    const auto found = std::ranges::find(members, name, &Member::name);
    return found != members.end() ? *found : members.emplace_back(Member{std::string(name)});
  };
  member(path).columns.push_back(column);
  if (const std::size_t dot = path.find('.'); dot != path.npos)
    add_path(member(path.substr(0, dot)).inner, path.substr(dot + 1), column);
}

void list_paths(simdjson::dom::object object, const std::string& prefix,
                std::vector<std::string>& names) {
  for (const auto [key, value] : object) {
    if (value.is_object()) {
      list_paths(value.get_object(), to_text(prefix, key, "."), names);
    } else {
      names.push_back(to_text(prefix, key));
    }
  }
}

}  // namespace

void inspect_json(const FileStart& start, TableFile& file) {
  constexpr std::size_t longest_path = 1000;
  for (std::size_t i = 0; i < file.columns.size(); ++i) {
    const Column& column = file.columns[i];
    if (column.kind != Column::Kind::named || column.name.size() > longest_path) {
      throw Error(Error::Kind::usage,
                  to_text(quote(start.name), " is read as JSON lines, which have no ",
                          column.label(), "; give a name, or pass --format blanks"),
                  start.name);
    }
    add_path(file.paths.members, column.name, i);
  }
  std::string_view text = start.text.substr(file.header_size);
  const simdjson::padded_string first(take_line(text, file.dialect));
  simdjson::dom::parser parser;
  if (simdjson::dom::object object; parser.parse(first).get(object) == simdjson::SUCCESS)
    list_paths(object, "", file.layout.names);
}

std::unique_ptr<RowReader> json_rows(const TableFile& file, std::string_view block,
                                     Context& context) {
  return std::make_unique<JsonRows>(file, block, context);
}

}  // namespace mrlocal::detail
