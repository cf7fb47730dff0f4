// A command's help, manual section and completions, all made from its table of options.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/parser.h"

namespace mrlocal::detail {

struct Help {
  std::string text() const;
  // Pieces of a manual page, in roff.
  std::string manual_section() const;
  std::string manual_of_common_options() const;
  // Every option's names, for a shell to complete.
  std::string option_names() const;

  std::string_view name;
  std::string_view summary;
  std::string_view usage;
  std::span<const std::string> examples;
  OptionTable own_options;
  OptionTable common_options;
};

}  // namespace mrlocal::detail
