#include "jobs/fields.h"

#include <algorithm>
#include <ranges>

namespace mrlocal::jobs {

Columns::Columns(std::string_view list, std::string_view delimiter)
    : delimiter_(delimiter == "\\t" ? "\t" : delimiter) {
  constexpr std::size_t most_fields = 100'000;
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  if (std::ranges::count_if(delimiter_, starts_character) > 1) {
    throw Error(Error::Kind::usage, "-d: " + quote(delimiter) + " is not one character");
  }
  for (const auto piece : std::views::split(list, ',')) {
    const std::string_view item = trim({piece.begin(), piece.end()});
    const auto first = parse_number<std::size_t>(item.substr(0, item.find('-')));
    const auto last = parse_number<std::size_t>(item.substr(item.find('-') + 1));
    if (!first || !last || *first < 1 || *last < *first || *last > most_fields) {
      throw Error(Error::Kind::usage,
                  to_text("-f: ", quote(list), " is not a list such as 1,7 or 2-4, of fields 1 to ",
                          most_fields));
    }
    for (std::size_t field = *first; field <= *last; ++field) picked_.push_back(field - 1);
    needed_ = std::max(needed_, *last);
  }
}

void Columns::split(std::string_view line, Fields& fields) const {
  for (std::size_t end = 0; end != line.npos && fields.size() < needed_;) {
    end = line.find(delimiter_);
    fields.push_back(line.substr(0, end));
    if (end != line.npos) line.remove_prefix(end + delimiter_.size());
  }
}

// Reads every field, even past the last one needed, since an open quote swallows the lines after
// it. A quoted field keeps its quotes here.
void Columns::split_quoted(std::string_view line, Fields& fields, const Context& out) const {
  for (;;) {
    std::size_t end = std::min(line.find(delimiter_[0]), line.size());
    if (line.starts_with('"')) {
      const std::size_t quote = closing_quote(line, 0);
      end = quote == line.npos ? quote : line.find_first_not_of(' ', quote + 1);
      if (quote == line.npos || (end != line.npos && line[end] != delimiter_[0])) {
        out.fail(
            to_text("a quote is left open, or text follows its end, in field ", fields.size() + 1));
      }
      fields.push_back(line.substr(0, quote + 1));
    } else {
      fields.push_back(line.substr(0, end));
    }
    if (end >= line.size()) return;
    line.remove_prefix(end + 1);
  }
}

std::optional<std::string_view> Columns::pick(std::string_view line, const Context& out) const {
  static thread_local Fields fields;
  static thread_local std::string key;
  fields.clear();
  const bool has_quotes = csv_delimiter() != 0 && line.find('"') != line.npos;
  if (delimiter_.empty()) {
    for_each_word(line, [&all = fields](std::string_view word) { all.push_back(word); });
  } else if (has_quotes) {
    split_quoted(line, fields, out);
  } else {
    split(line, fields);
  }
  if (fields.size() < needed_) return std::nullopt;
  const bool is_clean =
      delimiter_.empty() || (!has_quotes && (delimiter_ == "\t" || line.find('\t') == line.npos));
  if (is_clean && picked_.size() == 1) return fields[picked_[0]];

  key.clear();
  for (const std::size_t index : picked_) {
    std::string_view field = fields[index];
    if (has_quotes && field.starts_with('"')) {
      field = field.substr(1, field.size() - 2);
      for (std::size_t pair = 0; (pair = field.find('"')) != field.npos;
           field.remove_prefix(pair + 2)) {
        append_escaped(key, field.substr(0, pair + 1));
      }
    }
    is_clean ? void(key += field) : append_escaped(key, field);
    key += '\t';
  }
  return std::string_view(key).substr(0, key.size() - 1);
}

void append_escaped(std::string& key, std::string_view value) {
  for (const char c : value) {
    if (c == '\t' || c == '\n' || c == '\r') {
      key += {'\\', c == '\t' ? 't' : c == '\n' ? 'n' : 'r'};
    } else {
      key += c;
    }
  }
}

MissingFields::MissingFields(std::string field, Options& options) {
  if (options.csv_delimiter != 0) blank_bytes_ += options.csv_delimiter;
  options.before_commit = [field = std::move(field), example = example_,
                           warn = options.on_warning](const Stats& stats) {
    const std::int64_t missing = stats.counters.get(group, lacking);
    if (missing == 0) return;
    const std::string where = example->place.empty() ? "" : ", as at " + example->place;
    if (static_cast<std::uint64_t>(missing + stats.counters.get(group, blank)) ==
        stats.map_input_records) {
      throw Error(Error::Kind::job, to_text("no line has ", field, where));
    }
    warn(
        to_text("skipped ", missing, missing == 1 ? " line" : " lines", " without ", field, where));
  };
}

void MissingFields::note(Context& out) const {
  out.counter(group, lacking) += 1;
  if (!example_->found.test() && !example_->found.test_and_set()) example_->place = out.place();
}

void hint_at_json_lines(const Driver& driver) {
  const auto named = std::ranges::find_if(
      driver.arguments().begin(), driver.arguments().end() - 1, [](std::string_view name) {
        return name.find(".jsonl") != name.npos || name.find(".ndjson") != name.npos;
      });
  if (named == driver.arguments().end() - 1) return;
  driver.warn(quote(*named) +
              " is read as plain text; to count one of its fields, pass --json-field NAME");
}

}  // namespace mrlocal::jobs
