// The commands of the mrlocal program.

#pragma once

#include <span>
#include <string_view>

namespace mrlocal::app {

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  int (*main)(int argc, char** argv);
  bool is_job = true;  // It is a mrlocal::Command, with the common options.
};

std::span<const Subcommand> subcommands();

int new_project(int argc, char** argv);
int manual(int argc, char** argv);
int completion(int argc, char** argv);

}  // namespace mrlocal::app
