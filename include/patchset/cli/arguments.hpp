// The command line and the environment, as data.
#pragma once

#include <string>
#include <vector>

namespace patchset::cli {

enum class Command { Filter, Diff, Explain, Update, Bundle };

struct Arguments {
  Command command = Command::Filter;
  std::string answer{};  ///< For `--help` and `--version`: print this and do nothing else.
  std::string usage{};   ///< Filled in only when standard input is a terminal.

  std::string config{};
  std::vector<std::string> patch_files{};
  std::vector<std::string> filenames{};
  bool in_place = false;
  std::string default_namespace = "default";
  std::string root{};
  std::string load_restrictor = "LoadRestrictionsRootOnly";
  bool strict = false;
  bool offline = false;
  bool frozen = false;
  double timeout_seconds = 60;
  bool verbose = false;
  std::string log_file{};
  std::string diagnostics = "text";

  std::string resource{};  ///< `explain KIND/NAME`.
  std::string output = "text";
  std::vector<std::string> repositories{};  ///< Of `update`.
  bool check = false;
};

/// Throws Error for a command line that makes no sense.
[[nodiscard]] Arguments parse_arguments(int argc, const char* const* argv);

}  // namespace patchset::cli
