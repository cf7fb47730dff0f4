// The manual page and the bash completion. Each job describes its own options.

#include <array>
#include <cstdio>
#include <string>

#include "mrlocal/command.h"
#include "mrlocal/commands.h"

namespace mrlocal::app {
namespace {

void print(const std::string& text) { std::fputs(text.c_str(), stdout); }

void describe(const Subcommand& job, std::string what) {
  std::string name(job.name);
  std::string option = "--describe";
  std::array argv = {name.data(), option.data(), what.data()};
  job.main(argv.size(), argv.data());
}

}  // namespace

int manual(int /*argc*/, char** /*argv*/) {
  print(to_text(R"(.TH MRLOCAL 1 "" "mrlocal )", version(), R"("
.SH NAME
mrlocal \- MapReduce on one machine, with Hadoop's results
.SH SYNOPSIS
.B mrlocal
.IR JOB " [" options "] " INPUT "... " OUTPUT
.SH DESCRIPTION
.I INPUT
is a file, a directory, a quoted glob, or \- for standard input.
.I OUTPUT
is a directory that does not exist yet, or \- for standard output.
Options may stand anywhere after
.IR JOB .
.SH OPTIONS
)"));
  describe(subcommands().front(), "common");
  print(".SH JOBS\n");
  for (const Subcommand& command : subcommands()) {
    if (command.is_job) describe(command, "manual");
  }
  print(".SH OTHER COMMANDS\n");
  for (const Subcommand& command : subcommands()) {
    if (!command.is_job)
      print(to_text(".TP\n.B mrlocal ", command.name, "\n", command.summary, ".\n"));
  }
  print(".SH EXIT STATUS\n0 done, 1 failed, 2 bad usage.\n");
  return 0;
}

int completion(int /*argc*/, char** /*argv*/) {
  print(R"(_mrlocal() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  if ((COMP_CWORD == 1)); then
    choices=')");
  for (const Subcommand& command : subcommands()) print(to_text(command.name, " "));
  print(R"(--help --version'
  elif [[ $word == -* ]]; then
    case ${COMP_WORDS[1]} in
)");
  for (const Subcommand& command : subcommands()) {
    if (!command.is_job) continue;
    print(to_text("      ", command.name, ") choices='"));
    describe(command, "names");
    print("' ;;\n");
  }
  print(R"(    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _mrlocal mrlocal
)");
  return 0;
}

}  // namespace mrlocal::app
