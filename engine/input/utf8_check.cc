#include "input/utf8_check.h"

#include <simdjson.h>
#include <unicode/utf8.h>

#include <utility>

#include "input/record_format.h"
#include "input/text_stream.h"
#include "mrlocal/emitter.h"
#include "runtime/units.h"
#include "text/encoding_option.h"

namespace mrlocal::detail {
namespace {

constexpr std::size_t most_named = 10;

bool is_utf8(std::string_view text, const Survey& found) {
  return found.is_ascii || simdjson::validate_utf8(text.data(), text.size());
}

std::size_t first_invalid_utf8(std::string_view text) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    UChar32 character = 0;
    U8_NEXT(bytes, next, text.size(), character);
    if (character < 0) return start;
  }
  return 0;
}

}  // namespace

void Utf8Check::check(const InputFile& file, std::string_view text, const Survey& found,
                      WorkerState& worker) {
  const bool is_valid = is_utf8(text, found);
  if (is_valid && !found.has_nul) return;
  const std::scoped_lock lock(mutex_);
  has_nul_[&file] |= found.has_nul;
  if (is_valid || context_.options().invalid_text != InvalidText::fail) return;

  if (!std::exchange(told_, true)) note_unread_files();
  worker.record = text.data() + first_invalid_utf8(text);
  Context(worker).fail(
      to_text("this is not UTF-8; ", hint(), context_.options().invalid_text_advice));
}

// So that the user need not run the job once for each of them.
void Utf8Check::note_unread_files() {
  constexpr std::uint64_t most_read = 64 * mib;  // Of each file: a failure should come soon.
  const Options lines;
  const DefaultFormat words(lines, blanks);
  ByteBuffer buffer;
  std::size_t named = 0;
  for (const InputFile& file : files_) {
    if (file.is_on_disk && !file.is_standard_input && !has_nul_.contains(&file)) {
      TextStream stream(file, words, context_);
      for (std::uint64_t read = 0; !stream.ended() && read < most_read;) {
        const std::string_view text = stream.read(block_size, buffer).text;
        const Survey found = survey(text);
        read += text.size();
        if (is_utf8(text, found) && !found.has_nul) continue;
        has_nul_[&file] = found.has_nul;
        break;
      }
    }
    if (has_nul_.contains(&file) && ++named > most_named) return;
  }
}

std::string Utf8Check::hint() const {
  std::string hint = has_nul_.size() == 1 ? "name its encoding, such as"
                                          : "name the encoding of each file that needs it, such as";
  for (std::size_t named = 0; const auto& [file, has_nul] : has_nul_) {
    if (++named > most_named) return hint + " and so on (a glob such as 'old/*=gbk' covers many)";
    hint += to_text(" ", encoding_option(file->name, has_nul ? "utf-16le" : "gbk"));
  }
  return hint;
}

void Utf8Check::warn() {
  const std::scoped_lock lock(mutex_);
  if (has_nul_.empty() || std::exchange(told_, true)) return;
  const auto& [file, has_nul] = *has_nul_.begin();
  const std::size_t others = has_nul_.size() - 1;
  context_.warn(to_text(quote(file->name), has_nul ? " has NUL bytes" : " is not valid UTF-8",
                        ", and is read as it is",
                        others > 0 ? to_text(", like ", others, " more") : "", "; if it is text, ",
                        hint()));
}

}  // namespace mrlocal::detail
