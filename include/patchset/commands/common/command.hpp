// Defines a command: its flags, what it is given, and what it answers.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "patchset/base/os/terminal.hpp"
#include "patchset/commands/common/log_file.hpp"
#include "patchset/core/source/revision.hpp"
#include "patchset/core/source/sources.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/project/job/file_edit.hpp"
#include "patchset/project/job/job.hpp"

namespace patchset::commands {

/// All commands share these flags and variables.
struct Arguments {
  job::Job job{};
  source::RemoteSettings remote{};
  std::vector<std::string> configs{};  ///< Every `-c` is here. The job has the first.
  bool root_is_variable = false;       ///< The job's root is that of PATCHSET_ROOT, since there is no `--root`.
  bool in_place = false;
  bool is_under_helm = false;  ///< Helm has started this process as its post-renderer.
  std::string log_file{};
  std::string kustomization{};                     ///< This is the directory of `-k`.
  std::vector<std::string> kustomize_arguments{};  ///< These are the words after `--`.
  /// Reads the `args` of an exec declaration as flags, without the environment. Throws Error.
  std::function<job::Job(std::span<const std::string>)> read_flags{};
};

inline constexpr int kDone = 0;
inline constexpr int kDiffers = 1;  ///< There are differences, work that is left, or a failed test.
inline constexpr int kFailed = 2;

/// A large stream stays in pieces, to be printed without a copy.
using Output = std::variant<std::string, std::unique_ptr<yaml::Rendered>>;

/// A command answers with this: all that it has to show and to write, as data.
struct Response {
  Diagnostics diagnostics{};
  /// The output already shows these. They are printed again only as JSON or as annotations, for a program to read.
  Diagnostics reported{};
  std::vector<job::FileEdit> edits{};  ///< They are written before the output is printed, and never after an error.
  Output output{};
  bool differs = false;
  bool fails = false;  ///< This is set for a fault that the output reports, rather than a message.
  FilesInUse files_in_use{};
  std::shared_ptr<const void> memory{};  ///< This keeps alive what `edits` and `output` point to.

  [[nodiscard]] int status() const { return diagnostics.failed() || fails ? kFailed : differs ? kDiffers : kDone; }
};

/// A command is given this, beside its own flags.
struct Request {
  const Arguments& arguments;
  source::Sources& sources;  ///< The whole process shares these.
  os::Palette palette{};     ///< This colours the output.
};

/// Describes a flag or positional argument. The parser, the help and the completions are all made from this.
struct Flag {
  const char* names;  ///< This is like `-o,--output`, or a bare word for a positional argument.
  std::variant<bool*, std::string*, std::vector<std::string>*> target;
  const char* help;
  /// A shell completes a DIR or LIBRARY with directories, and a FILE or PATH with files. A flag whose target is a list
  /// may be repeated, and takes several words at once if this ends in `...`.
  const char* value_name = "";
  std::vector<std::string> choices{};
  const char* hint_if_empty = nullptr;  ///< If this is set, an empty value is an error.
  const char* otherwise = nullptr;      ///< If this is set, it is the value where the command line gives none.
};

[[nodiscard]] inline Flag text_or_json_flag(std::string& format) {
  return {"-o,--output", &format, "text or json", "FORMAT", {"text", "json"}};
}
[[nodiscard]] inline Flag any_format_flag(std::string& format) {
  return {"-o,--output", &format, "text, markdown or json", "FORMAT", {"text", "markdown", "json"}};
}
[[nodiscard]] inline Flag checkouts_flag(std::vector<std::string>& directories) {
  return {"directory", &directories, "Where to look, such as your checkouts", "DIR", {}, nullptr, "."};
}

/// Says what a command works on.
enum class Operand {
  Manifests,            ///< It reads standard input, `-f` or `-k`.
  PatchSet,             ///< It needs the PatchSet of `--config`.
  ArgumentsOrPatchSet,  ///< It takes what its own arguments name, or else the PatchSet of `--config`.
  Arguments,            ///< It takes only what its own arguments name.
  Nothing,              ///< It reads no PatchSet and no library.
};

struct Command {
  std::string name;  ///< This is empty for the command that runs when none is named.
  const char* help;
  std::vector<Flag> flags{};
  Operand operand = Operand::Manifests;
  bool takes_many_configs = false;
  bool takes_excludes = false;  ///< If set, `--exclude` skips some of what the command finds in its directories.
  bool writes_pins = false;     ///< A pin is for the ref in the file, so the command passes over any override.
  bool runs_kustomize = false;  ///< The command runs it even without `-k`, so what follows `--` is kustomize's.
  bool resolves_refs = false;   ///< The command looks up refs even where PATCHSET_FROZEN is set for the builds.
  /// This prints nothing and writes nothing: all of that goes into the response. It may throw Error.
  std::function<void(const Request&, Response&)> run;
};

/// Makes a command's `run` of a function that also takes the flags which the command line fills in.
template <typename Flags>
[[nodiscard]] auto with_flags(std::shared_ptr<Flags> flags, void (*run)(const Request&, Response&, const Flags&)) {
  return
      [flags = std::move(flags), run](const Request& request, Response& response) { run(request, response, *flags); };
}

// Each of these is defined in command.cpp, in the folder of its name.
[[nodiscard]] Command filter_command();
[[nodiscard]] Command diff_command();
[[nodiscard]] Command explain_command();
[[nodiscard]] Command check_command();
[[nodiscard]] Command compile_command();
[[nodiscard]] Command init_command();
[[nodiscard]] Command schema_command();
[[nodiscard]] Command install_plugin_command();
[[nodiscard]] Command migrate_command();
[[nodiscard]] Command list_command();
[[nodiscard]] Command test_command();
[[nodiscard]] Command status_command();
[[nodiscard]] Command impact_command();
[[nodiscard]] Command update_command();
[[nodiscard]] Command bundle_command();
[[nodiscard]] Command argocd_command();

}  // namespace patchset::commands
