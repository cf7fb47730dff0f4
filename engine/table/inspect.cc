// Tells from the start of a delimited file what its delimiter is, whether its quotes count, and
// which row is its header. Where two answers are as good, it throws and names the option.

#include <simdjson.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "table/cut_rows.h"
#include "table/table_file.h"
#include "text/encoding_option.h"

namespace mrlocal::detail {
namespace {

constexpr std::string_view usual_delimiters = ",;\t|";
constexpr std::size_t most_above_header = 20;
constexpr std::size_t usual_sample = 100;

// The first rows that are not empty, as one dialect reads them.
struct Sample {
  struct Row {
    std::string_view text;
    std::size_t width;
    std::size_t next;                // Where the row after it starts.
    std::vector<std::string> cells;  // Only of those that may be the header, or follow it.
  };

  Sample(const Dialect& dialect, std::string_view text, bool is_whole, std::size_t most) {
    RowScanner::Buffers buffers;
    std::string buffer;
    RowScanner scanner(dialect, text, buffers);
    for (ScannedRows cut = no_rows_yet(dialect, text); rows.size() < most && cut.fill(scanner);) {
      const CutRow row = cut.take();
      if (cut.position >= text.size() && !is_whole) break;
      if (is_empty(row, dialect)) continue;
      rows.push_back({row.text, row.width, std::min(cut.position, text.size()), {}});
      for (std::size_t i = 0; i < row.width; ++i) {
        const std::string_view field = row.field(i);
        const std::optional<std::string_view> cell = unquote(field, dialect, buffer);
        is_sound = is_sound && cell;
        has_quotes = has_quotes || (dialect.quotes && trim(field).starts_with('"'));
        if (i > 0) ++(field.starts_with(' ') ? spaced : unspaced);
        if (rows.size() <= most_above_header + 1)
          rows.back().cells.emplace_back(cell.value_or(field));
      }
    }
  }

  bool fits() const {
    return is_sound &&
           std::ranges::all_of(rows, [&](auto& row) { return row.width == rows[0].width; });
  }
  bool cuts_as(const Sample& other) const {
    return std::ranges::equal(rows, other.rows, [](const Row& a, const Row& b) {
      return a.next == b.next && a.width == b.width;
    });
  }

  std::vector<Row> rows;
  bool is_sound = true;  // No quote is left open, or followed by text.
  bool has_quotes = false;
  std::size_t spaced = 0;    // How many delimiters have a space after them,
  std::size_t unspaced = 0;  // and how many have none.
};

class Inspector {
 public:
  Inspector(const FileStart& start, TableFile& file)
      : file_(file),
        syntax_(file.syntax),
        dialect_(file.dialect),
        text_(start.text),
        is_whole_(start.is_whole),
        is_named_(std::ranges::count(file.columns, Column::Kind::named, &Column::kind) > 0) {}

  void run() {
    dialect_.escape = syntax_.escape;
    if (file_.layout.format == TableFormat::at_blanks && !syntax_.format) look_for_tabs();
    if (file_.layout.format != TableFormat::at_blanks) {
      dialect_.delimiter = file_.layout.format == TableFormat::tsv ? "\t" : syntax_.delimiter;
      file_.header_size = read_sep_line(text_, file_.layout.file, dialect_.delimiter);
      text_.remove_prefix(file_.header_size);
      if (dialect_.delimiter.empty()) dialect_.delimiter = choose_delimiter();
      dialect_.quotes = syntax_.quotes ? *syntax_.quotes : choose_quotes();
    }
    file_.layout.delimiter = dialect_.delimiter;
    file_.layout.quotes = dialect_.quotes;

    const Sample sample(dialect_, text_, is_whole_, usual_sample);
    file_.layout.is_spaced = is_comma() && sample.spaced > 0 && sample.unspaced == 0;
    if (sample.rows.empty()) {
      if (!is_whole_ && (is_named_ || syntax_.header == TableSyntax::Header::present))
        fail("has no header in its first " + size_text(Table<>::sample_size));
      return;
    }
    const std::optional<std::size_t> header =
        is_named_ ? require_names(sample) : unnamed_header(sample);
    const Sample::Row& first = sample.rows[header.value_or(0)];
    file_.layout.width = first.width;
    if (!header) {
      file_.first_text = first.text;
      return;
    }
    file_.titles = *header;
    file_.header_size += first.next;
    file_.layout.header = first.text;
    for (const std::string& name : first.cells) file_.layout.names.emplace_back(trim(name));
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    throw Error(Error::Kind::input,
                to_text(quote(file_.layout.file), " ", file_.explained(problem)),
                file_.layout.file);
  }
  bool is_comma() const { return dialect_.delimiter == "," || dialect_.delimiter == ";"; }

  Sample sample_with(std::string delimiter, bool quotes, std::size_t most = usual_sample) const {
    return {{std::move(delimiter), quotes, dialect_.escape, dialect_.keeps_lone_cr},
            text_,
            is_whole_,
            most};
  }

  // Excel's "Unicode Text" is TSV by the name .txt, and a job's parts have no ending at all.
  void look_for_tabs() {
    if (!is_named_ && (!syntax_.asks_about_tabs || file_.columns.empty())) return;
    const Sample tabbed = sample_with("\t", false);
    if (tabbed.rows.empty() || tabbed.rows[0].width == 1) return;
    if (is_named_) {
      if (find_names(tabbed.rows[0].cells, file_) == nullptr)
        file_.layout.format = TableFormat::tsv;
    } else if (tabbed.fits() && !tabbed.cuts_as(sample_with("", false))) {
      fail("can be cut at tabs or at all blanks; pass --format tsv or --format blanks");
    }
  }

  // The one that finds the named columns; else the one that gives equally wide rows; else the first
  // that cuts the first row, or else the last, at all.
  std::string choose_delimiter() const {
    std::string fitting, in_first, in_last;
    for (const char c : usual_delimiters) {
      const Sample sample = sample_with({c}, syntax_.quotes.value_or(true));
      if (sample.rows.empty()) continue;
      if (is_named_ && find_header(sample)) return {c};
      if (sample.rows.front().width > 1) (sample.fits() ? fitting : in_first) += c;
      if (sample.rows.back().width > 1) in_last += c;
    }
    if (fitting.size() > 1 && !is_named_) {
      fail(to_text("can be cut at ", quote(fitting.substr(0, 1)), " or at ",
                   quote(fitting.substr(1, 1)), "; pass one to -d"));
    }
    return to_text(fitting, in_first, in_last, ",").substr(0, 1);
  }

  bool choose_quotes() const {
    if (is_comma()) return true;
    if (dialect_.delimiter.find('"') != std::string::npos) return false;
    file_.assumes_quotes = true;
    if (text_.find('"') == text_.npos) return true;
    const Sample quoted = sample_with(dialect_.delimiter, true, text_.size());
    const Sample raw = sample_with(dialect_.delimiter, false, text_.size());
    // The sample may end inside a quoted field, or after a stray quote that never closes.
    const std::size_t unread = text_.size() - (quoted.rows.empty() ? 0 : quoted.rows.back().next);
    const bool is_open =
        !is_whole_ && unread > text_.size() / 2 && raw.rows.size() > quoted.rows.size();
    if (is_open && raw.fits()) return false;
    if (!quoted.has_quotes) return true;
    file_.assumes_quotes = false;
    if (!quoted.fits()) return quoted.is_sound && !raw.fits();
    if (!raw.fits() || (is_whole_ ? quoted.cuts_as(raw) : starts_as(raw, quoted))) return true;
    fail("can be read with its quotes around fields, or as text; pass --quotes on or --quotes off");
  }
  static bool starts_as(Sample longer, const Sample& shorter) {
    longer.rows.resize(std::min(longer.rows.size(), shorter.rows.size()));
    return longer.cuts_as(shorter);
  }

  // The first row that has all the names and is as wide as the next.
  std::optional<std::size_t> find_header(const Sample& sample) const {
    const bool at_blanks = file_.layout.format == TableFormat::at_blanks;
    for (std::size_t i = 0; i < std::min(sample.rows.size(), at_blanks ? 1 : most_above_header);
         ++i) {
      const bool is_as_wide = at_blanks || i + 1 == sample.rows.size() ||
                              sample.rows[i].width == sample.rows[i + 1].width ||
                              (syntax_.skip_bad && sample.rows[i].width > 1);
      if (is_as_wide && find_names(sample.rows[i].cells, file_) == nullptr) return i;
    }
    return std::nullopt;
  }

  std::size_t require_names(const Sample& sample) const {
    if (const auto header = find_header(sample)) return *header;
    // The likeliest header is the first of the rows that have most cells filled.
    const auto above =
        std::span(sample.rows).first(std::min(sample.rows.size(), most_above_header));
    const bool at_blanks = file_.layout.format == TableFormat::at_blanks;
    const Sample::Row& row =
        at_blanks || filled(above[0]) > 1 ? above[0] : *std::ranges::max_element(above, {}, filled);
    const Column* const missing = find_names(row.cells, file_);
    if (missing == nullptr) {
      const bool all_differ = std::ranges::count(sample.rows, row.width, &Sample::Row::width) == 1;
      fail(to_text("has a header of ", row.width, " fields, and then a row of ", (&row)[1].width,
                   all_differ ? "; give the fields by number, with no header in the file"
                              : "; to go on past such rows, pass --skip-bad"));
    }
    fail(to_text(describe_missing(*missing, row.cells), suggest_cause(row.text)));
  }

  std::string suggest_cause(std::string_view header) const {
    if (header.find('\0') != header.npos)
      return "; they have NUL bytes, so name the encoding, such as " +
             encoding_option(file_.layout.file, "utf-16le");
    if (!simdjson::validate_utf8(header.data(), header.size()))
      return "; they are not UTF-8, so name the encoding, such as " +
             encoding_option(file_.layout.file, "gbk");
    if (trim(header).starts_with('{')) return "; for JSON lines, pass --format jsonl";
    if (header.find("] \"") != header.npos) return "; for an access log, pass --format access-log";
    return suggest_delimiter();
  }

  static std::ptrdiff_t filled(const Sample::Row& row) {
    return std::ranges::count_if(row.cells, [](auto& cell) { return !trim(cell).empty(); });
  }

  // If the first row lacks this delimiter, and another cuts it and the next row alike.
  std::string suggest_delimiter() const {
    const bool at_blanks = dialect_.delimiter.empty();
    if (!at_blanks && sample_with(dialect_.delimiter, dialect_.quotes, 1).rows[0].width > 1)
      return {};
    for (const char c : usual_delimiters) {
      const Sample sample = sample_with({c}, true, 2);
      if (!sample.rows.empty() && sample.rows[0].width > 1 && sample.fits())
        return to_text("; its fields seem to end at ", quote({&c, 1}), ", so pass that to -d");
    }
    return {};
  }

  std::optional<std::size_t> unnamed_header(const Sample& sample) const {
    if (syntax_.header == TableSyntax::Header::if_named) return std::nullopt;
    const bool is_stated = syntax_.header == TableSyntax::Header::present;
    if (dialect_.delimiter.empty()) return is_stated ? std::optional<std::size_t>(0) : std::nullopt;
    if (!is_stated && !has_header_by_cells(sample)) return std::nullopt;
    const Sample::Row& first = sample.rows[0];
    if (const std::string other = suggest_delimiter(); !other.empty())
      fail(to_text("has no ", quote(dialect_.delimiter), " in its header", other));
    if (sample.rows.size() > 1 && filled(first) == 1 && !trim(first.cells[0]).empty() &&
        filled(sample.rows[1]) > 1) {
      fail(to_text("starts with ", quote(first.cells[0], 60),
                   ", which looks like a title row above the header; give the columns by name"));
    }
    return 0;
  }

  bool has_header_by_cells(const Sample& sample) const {
    TableSyntax by_name;
    by_name.format = syntax_.format;
    if (by_name.format_of(file_.layout.file) == TableFormat::at_blanks) return false;
    const auto is_number = [](std::string_view cell) {
      return cell.find_first_of("0123456789") != cell.npos &&
             cell.find_first_not_of("0123456789+-.,:/ ") == cell.npos;
    };
    const std::vector<std::string>& first = sample.rows[0].cells;
    if (sample.rows.size() == 1) return std::ranges::none_of(first, is_number);
    const auto is_year = [](std::string_view cell) {
      return cell.size() == 4 && (cell.starts_with("19") || cell.starts_with("20"));
    };
    const std::vector<std::string>& second = sample.rows[1].cells;
    bool text_above_number = false;
    bool number_above_number = false;
    for (std::size_t i = 0; i < second.size(); ++i) {
      const std::string_view above = i < first.size() ? trim(first[i]) : "";
      if (!is_number(second[i]) || above.empty()) continue;
      if (is_year(above) && !is_year(second[i])) continue;  // It may name a column.
      (is_number(above) ? number_above_number : text_above_number) = true;
    }
    if (text_above_number != number_above_number) return text_above_number;
    fail(to_text("starts with ", quote(sample.rows[0].text, 60),
                 ", which may or may not be a header; give the fields by name, or pass --header or "
                 "--no-header"));
  }

  TableFile& file_;
  const TableSyntax& syntax_;
  Dialect& dialect_;
  std::string_view text_;
  bool is_whole_;
  bool is_named_;
};

}  // namespace

void inspect_delimited(const FileStart& start, TableFile& file) { Inspector(start, file).run(); }

std::size_t read_sep_line(std::string_view text, const std::string& file, std::string& delimiter) {
  constexpr std::string_view sep = "sep=";
  constexpr std::size_t size = sep.size() + 1;
  if (!text.starts_with(sep) || text.find_first_of("\r\n") != size) return 0;
  const std::string_view named = text.substr(sep.size(), 1);
  if (!delimiter.empty() && delimiter != named) {
    throw Error(Error::Kind::input,
                to_text(quote(file), " says that its fields end at ", quote(named), ", and not at ",
                        quote(delimiter), "; pass that to -d"),
                file);
  }
  delimiter = named;
  return size + (text.substr(size).starts_with("\r\n") ? 2 : 1);
}

}  // namespace mrlocal::detail
