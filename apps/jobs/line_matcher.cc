#include "jobs/line_matcher.h"

#include <hs.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "jobs/java_regex.h"
#include "mrlocal/error.h"
#include "mrlocal/text.h"

namespace mrlocal::jobs {
namespace {

template <class T, auto free>
using Owned = std::unique_ptr<T, decltype([](T* owned) { free(owned); })>;

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

std::string message_of(int error) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

std::string_view line_around(std::string_view text, std::size_t position) {
  const auto* const at = text.begin() + position;
  return {std::find_if(std::reverse_iterator(at), text.rend(), is_line_end).base(),
          std::find_if(at, text.end(), is_line_end)};
}

class Regex {
 public:
  Regex(std::string_view java, bool for_ascii) {
    const std::string pattern = to_pcre(java, for_ascii);
    const bool bytes_will_do = for_ascii && ascii_prefix(pattern) == pattern.size() &&
                               pattern.find("\\x{") == pattern.npos;
    int error = 0;
    PCRE2_SIZE offset = 0;
    code_.reset(pcre2_compile(bytes_of(pattern), pattern.size(),
                              bytes_will_do ? 0 : PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error,
                              &offset, nullptr));
    if (!code_)
      throw Error(Error::Kind::usage,
                  to_text("regex ", quote(pattern), ", offset ", offset, ": ", message_of(error)));
    jitted_ = pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) == 0;
  }

  std::size_t groups() const {
    std::uint32_t count = 0;
    pcre2_pattern_info(code_.get(), PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
  }

  void find(std::string_view line, std::size_t group, const LineMatcher::Found& found) const {
    static thread_local Workspace workspace;
    pcre2_match_data* const data = workspace.data_for(group);
    const PCRE2_SIZE* const spans = pcre2_get_ovector_pointer(data);
    const auto match = jitted_ ? pcre2_jit_match : pcre2_match;
    for (std::size_t from = 0; from <= line.size();) {
      const int result =
          match(code_.get(), bytes_of(line), line.size(), from, 0, data, workspace.context.get());
      if (result == PCRE2_ERROR_NOMATCH) return;
      if (result < 0)
        throw LineMatcher::Failure{line, "the regex gave up on this line: " + message_of(result)};
      if ((result > 0 && group >= static_cast<std::size_t>(result)) ||
          spans[2 * group] == PCRE2_UNSET) {
        throw LineMatcher::Failure{line, to_text("group ", group, " took no part in a match")};
      }
      found(line.substr(spans[2 * group], spans[2 * group + 1] - spans[2 * group]));
      // After an empty match, Java moves on by a character.
      from = spans[1] + (spans[0] == spans[1]);
      while (from < line.size() && (line[from] & 0xC0) == 0x80 && spans[0] == spans[1]) ++from;
    }
  }

 private:
  struct Workspace {
    Workspace() { pcre2_jit_stack_assign(context.get(), nullptr, stack.get()); }
    pcre2_match_data* data_for(std::size_t group) {
      if (!data || pcre2_get_ovector_count(data.get()) <= group) {
        data.reset(pcre2_match_data_create(static_cast<std::uint32_t>(group + 1), nullptr));
      }
      if (!data || !context) throw std::bad_alloc();
      return data.get();
    }

    Owned<pcre2_jit_stack, pcre2_jit_stack_free> stack{
        pcre2_jit_stack_create(32 << 10, 8 << 20, nullptr)};
    Owned<pcre2_match_context, pcre2_match_context_free> context{
        pcre2_match_context_create(nullptr)};
    Owned<pcre2_match_data, pcre2_match_data_free> data;
  };

  Owned<pcre2_code, pcre2_code_free> code_;
  bool jitted_ = false;
};

// Finds, in ASCII text, at least every line that has a match.
class Prefilter {
 public:
  explicit Prefilter(std::string_view java) : pattern_(to_pcre(java, true)) {}

  // Appends those lines. Returns false if it cannot tell, or if so many match that it would not
  // pay.
  bool find_lines(std::string_view text, std::vector<std::string_view>& lines) {
    constexpr std::size_t worth_compiling = 32 << 10;
    if (text.size() >= worth_compiling) std::call_once(compiled_, [this] { compile(); });
    hs_database_t* const database = ready_;
    // Its ^ and $ know only LF.
    const bool misreads = has_anchors_ && text.find('\r') != text.npos;
    if (database == nullptr || misreads || text.size() > UINT32_MAX) return false;

    static thread_local Owned<hs_scratch_t, hs_free_scratch> scratch;
    hs_scratch_t* space = scratch.release();
    const bool has_space = hs_alloc_scratch(database, &space) == HS_SUCCESS;
    scratch.reset(space);
    Scan scan{text, lines};
    return has_space && hs_scan(database, text.data(), static_cast<unsigned>(text.size()), 0, space,
                                on_match, &scan) == HS_SUCCESS;
  }

 private:
  struct Scan {
    std::string_view text;
    std::vector<std::string_view>& lines;
    std::size_t done = 0;
    std::size_t events = 0;
  };

  static int on_match(unsigned /*id*/, unsigned long long /*from*/, unsigned long long end,
                      unsigned /*flags*/, void* context) {
    Scan& scan = *static_cast<Scan*>(context);
    if (end > scan.done && !is_line_end(scan.text[end - 1])) {
      const std::string_view line = scan.lines.emplace_back(line_around(scan.text, end - 1));
      scan.done = static_cast<std::size_t>(line.end() - scan.text.begin());
    }
    const bool too_many = ++scan.events > 1024 + end / 8;
    return too_many;
  }

  void compile() {
    // These look at the edges of the line, which it cannot see.
    for (const std::string_view edge : {"\\A", "\\z", "\\Z", "\\G", "-m"}) {
      if (pattern_.find(edge) != pattern_.npos) return;
    }
    hs_database_t* database = nullptr;
    hs_compile_error_t* error = nullptr;
    const unsigned flags = HS_FLAG_PREFILTER | HS_FLAG_MULTILINE |
                           (ascii_prefix(pattern_) == pattern_.size() ? 0 : HS_FLAG_UTF8);
    if (hs_valid_platform() == HS_SUCCESS)
      hs_compile(pattern_.c_str(), flags, HS_MODE_BLOCK, nullptr, &database, &error);
    hs_free_compile_error(error);
    database_.reset(database);
    ready_ = database;
  }

  std::string pattern_;
  bool has_anchors_ = pattern_.find_first_of("^$") != std::string::npos;
  std::once_flag compiled_;
  Owned<hs_database_t, hs_free_database> database_;
  std::atomic<hs_database_t*> ready_ = nullptr;
};

}  // namespace

class LineMatcher::Compiled {
 public:
  Compiled(std::string_view pattern, std::size_t group)
      : ascii_(pattern, true), unicode_(pattern, false), prefilter_(pattern), group_(group) {
    if (group > ascii_.groups())
      throw Error(Error::Kind::usage, to_text("regex ", quote(pattern), " has no group ", group));
  }

  void find(std::string_view text, const Found& found) {
    while (!text.empty()) {
      const std::size_t ascii = ascii_prefix(text);
      if (ascii == text.size()) return find_in_ascii(text, found);
      const std::string_view line = line_around(text, ascii);
      find_in_ascii({text.begin(), line.begin()}, found);
      find_in_record(line, found);
      text = {line.end(), text.end()};
      text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    }
  }

  void find_in_record(std::string_view record, const Found& found) const {
    unicode_.find(record, group_, found);
  }

 private:
  void find_in_ascii(std::string_view text, const Found& found) {
    const auto match = [&](std::string_view line) { ascii_.find(line, group_, found); };
    std::vector<std::string_view> candidates;
    if (!prefilter_.find_lines(text, candidates)) return for_each_line(text, match);
    std::ranges::for_each(candidates, match);
  }

  Regex ascii_;
  Regex unicode_;
  Prefilter prefilter_;
  std::size_t group_;
};

LineMatcher::LineMatcher(std::string_view pattern, std::size_t group)
    : compiled_(std::make_shared<Compiled>(pattern, group)) {}

void LineMatcher::find(std::string_view lines, const Found& found) const {
  compiled_->find(lines, found);
}

void LineMatcher::find_in_record(std::string_view record, const Found& found) const {
  compiled_->find_in_record(record, found);
}

}  // namespace mrlocal::jobs
