#include "cli/help.h"

namespace mrlocal::detail {
namespace {

std::string heading_of(const Command::Option& option) {
  return option.value_name.empty() ? option.names : option.names + " " + option.value_name;
}

// Appends words to the last line of `text`, and goes on at `indent`.
void append_wrapped(std::string& text, std::string_view words, std::size_t indent) {
  constexpr std::size_t width = 80;
  for_each_word(words, [&](std::string_view word) {
    std::size_t column = text.size() - (text.rfind('\n') + 1);
    if (column + 1 + word.size() > width && column > indent) {
      text += '\n';
      column = 0;
    }
    text.append(column < indent ? indent - column : column > 0, ' ').append(word);
  });
  text += '\n';
}

void append_options(std::string& text, std::string_view title, OptionTable options) {
  constexpr std::size_t help_column = 26;
  if (!options.empty()) text += to_text("\n", title, ":\n");
  for (const Command::Option& option : options) {
    if (option.help.empty()) continue;
    text += "  " + heading_of(option);
    if (heading_of(option).size() + 4 > help_column) text += '\n';
    append_wrapped(text, option.help, help_column);
  }
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  }
  return escaped + '\n';
}

std::string roff(OptionTable options) {
  std::string text;
  for (const Command::Option& option : options) {
    if (!option.help.empty()) text += ".TP\n.B " + roff(heading_of(option)) + roff(option.help);
  }
  return text;
}

}  // namespace

std::string Help::text() const {
  std::string text = to_text("Usage: ", name, " [options] ", usage, "\n\n");
  append_wrapped(text, summary, 0);
  if (usage.find("INPUT") != std::string_view::npos) {
    text += '\n';
    append_wrapped(
        text,
        "INPUT is a file, a directory, a quoted glob, or - for standard input. OUTPUT is "
        "a directory that does not exist yet, or - for standard output.",
        0);
  }
  if (!examples.empty()) text += "\nExamples:\n";
  for (const std::string& example : examples) text += to_text("  ", name, " ", example, "\n");
  append_options(text, "Options", own_options);
  append_options(text, "Common options", common_options);
  return text;
}

std::string Help::manual_section() const {
  std::string text = ".SS " + roff(to_text(name, " ", usage)) + roff(summary);
  if (!examples.empty()) text += ".PP\n.EX\n";
  for (const std::string& example : examples) text += roff(to_text(name, " ", example));
  if (!examples.empty()) text += ".EE\n";
  return text + roff(own_options);
}

std::string Help::manual_of_common_options() const { return roff(common_options); }

std::string Help::option_names() const {
  std::string names;
  for (const OptionTable table : {own_options, common_options}) {
    for (const Command::Option& option : table) {
      if (option.help.empty()) continue;
      for (const std::string& spelling : names_of(option)) names += spelling + " ";
    }
  }
  return names;
}

}  // namespace mrlocal::detail
