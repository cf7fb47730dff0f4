// Reads the common and combined log formats of Apache and nginx:
//
//   client - user [10/Oct/2000:13:55:36 -0700] "GET /path HTTP/1.0" 200 2326 "referer" "agent"

#include <array>

#include "table/batch_builder.h"

namespace mrlocal::detail {
namespace {

enum Field { client, user, time, method, path, protocol, status, bytes, referer, agent, fields };
using Fields = std::array<std::string_view, fields>;

// Takes the text up to `end` off `line`, and `end` too. Null if there is none.
[[gnu::always_inline]] inline std::string_view take_until(std::string_view& line, char end) {
  const std::size_t size = line.find(end);
  if (size == line.npos) return {};
  const std::string_view taken = line.substr(0, size);
  line.remove_prefix(size + 1);
  return taken;
}

// The same for a space and a field in quotes. Escapes are left as they are written.
[[gnu::always_inline]] inline std::string_view take_quoted(std::string_view& line) {
  if (!line.starts_with(" \"")) return {};
  for (std::size_t end = 1; (end = line.find('"', end + 1)) != line.npos;) {
    if ((end - line.find_last_not_of('\\', end - 1)) % 2 == 0) continue;
    const std::string_view taken = line.substr(2, end - 2);
    line.remove_prefix(end + 1);
    return taken;
  }
  return {};
}

// The same for a space and digits.
[[gnu::always_inline]] inline std::string_view take_digits(std::string_view& line) {
  if (!line.starts_with(' ')) return {};
  std::size_t end = 1;
  while (end < line.size() && line[end] >= '0' && line[end] <= '9') ++end;
  const std::string_view taken = line.substr(1, end - 1);
  if (taken.empty() && !line.substr(end++).starts_with('-')) return {};
  line.remove_prefix(end);
  return taken;
}

constexpr std::string_view time_shape = "10/Oct/2000:13:55:36 -0700";

// From 0, or npos.
std::size_t month_of(std::string_view logged) {
  constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  for (std::size_t month = 0; month < 12; ++month) {
    if (std::memcmp(&months[3 * month], &logged[3], 3) == 0) return month;
  }
  return months.npos;
}

// Returns false if the line has another format. The time is left as it is written, and
// unless the ending is wanted, the referer and the agent are left empty.
bool cut(std::string_view line, bool wants_ending, Fields& cells) {
  cells[client] = take_until(line, ' ');
  // Most lines name nobody, and a search costs more than a look.
  line.starts_with("- ") ? line.remove_prefix(2) : void(take_until(line, ' '));
  const bool is_nameless = line.starts_with("- [");
  const std::string_view name = is_nameless ? line.substr(0, 2) : take_until(line, '[');
  if (is_nameless) line.remove_prefix(3);
  if (!name.ends_with(' ') || line.size() <= time_shape.size() || line[time_shape.size()] != ']' ||
      (name.size() > 2 && name.starts_with("- "))) {
    return false;
  }
  cells[user] = name.substr(0, name.size() - 1);
  cells[time] = line.substr(0, time_shape.size());
  line.remove_prefix(time_shape.size() + 1);

  // A client may send anything for a request, or nothing.
  std::string_view request = take_quoted(line);
  if (request.data() == nullptr) return false;
  const std::size_t first_space = std::min(request.find(' '), request.size());
  cells[method] = request.substr(0, first_space);
  request.remove_prefix(std::min(first_space + 1, request.size()));
  const std::size_t last_space = request.rfind(' ');
  const bool has_protocol =
      last_space != request.npos && request.substr(last_space).starts_with(" HTTP/");
  cells[path] = has_protocol ? request.substr(0, last_space) : request;
  cells[protocol] = request.substr(has_protocol ? last_space + 1 : request.size());

  cells[status] = take_digits(line);
  cells[bytes] = take_digits(line);
  if (cells[bytes].data() == nullptr) return false;
  cells[referer] = "", cells[agent] = "";
  if (!line.starts_with(" \"")) return line.empty() || line[0] == ' ';
  if (!wants_ending && line.ends_with('"')) return true;
  cells[referer] = take_quoted(line);
  cells[agent] = take_quoted(line);
  return cells[agent].data() != nullptr;
}

class AccessLogRows final : public RowReader {
 public:
  AccessLogRows(const TableFile& file, std::string_view block, Context& context)
      : file_(file),
        rest_(block),
        batch_(file, block, context),
        wants_time_(wants(time)),
        wants_ending_(wants(referer) || wants(agent)),
        needs_escapes_(std::ranges::any_of(std::string_view("\\\t\r"),
                                           [&](char c) { return block.find(c) != block.npos; })) {}

  const RowBatch* next() override {
    batch_.clear();
    Fields cells;
    for (std::string_view line;
         !batch_.is_full() && !(line = take_line(rest_, file_.dialect)).empty();) {
      if (cut(line, wants_ending_, cells) && (!wants_time_ || to_iso(cells[time]))) {
        batch_.pick_row(line, fields, [&](std::size_t field) { return cells[field]; });
      } else {
        batch_.reject(line, "this is not a line of an access log: " + quote(line, 60));
      }
    }
    return batch_.finish(needs_escapes_);
  }

 private:
  bool wants(Field field) const {
    return file_.syntax.adds_rest || std::ranges::count(file_.layout.rest, field) == 0 ||
           std::ranges::count(file_.columns, Column::Kind::onward, &Column::kind) > 0;
  }

  bool to_iso(std::string_view& logged) {
    const std::size_t month = month_of(logged) + 1;
    if (month == 0) return false;
    char iso[] = "2000-10-10T13:55:36-07:00";
    const auto move = [&](std::size_t to, std::size_t from, std::size_t size) {
      std::memcpy(iso + to, &logged[from], size);
    };
    move(0, 7, 4), move(8, 0, 2), move(11, 12, 8), move(19, 21, 3), move(23, 24, 2);
    iso[5] = static_cast<char>('0' + month / 10);
    iso[6] = static_cast<char>('0' + month % 10);
    logged = batch_.keep(iso);
    return true;
  }

  const TableFile& file_;
  std::string_view rest_;
  BatchBuilder batch_;
  bool wants_time_;
  bool wants_ending_;
  bool needs_escapes_;
};

}  // namespace

void inspect_access_log(TableFile& file) {
  file.layout.names = {"client",   "user",   "time",  "method",  "path",
                       "protocol", "status", "bytes", "referer", "agent"};
  file.layout.width = fields;
  if (const Column* const missing = find_names(file.layout.names, file))
    throw Error(Error::Kind::usage,
                "an access log " + describe_missing(*missing, file.layout.names));
}

std::unique_ptr<RowReader> access_log_rows(const TableFile& file, std::string_view block,
                                           Context& context) {
  return std::make_unique<AccessLogRows>(file, block, context);
}

}  // namespace mrlocal::detail
