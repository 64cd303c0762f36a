// Lists every command and flag. The parser, the help and the completions are made from this.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "patchset/commands/common/command.hpp"

namespace patchset::cli {

using namespace commands;

struct ListedCommand {
  std::string_view step;  ///< This is the heading that the help has it under.
  Command command;
  std::vector<std::string_view> examples;
};

/// Says which commands a shared flag is of use to.
enum class Scope {
  Config,     ///< They take a PatchSet's file.
  Manifests,  ///< They read manifests.
  InPlace,    ///< This is only the command without a name.
  Exclusion,  ///< They choose among files or kustomizations.
  Sources,    ///< They run or load PatchSets.
  Network,    ///< They may fetch.
  Messages,   ///< These are all.
};

struct SharedFlag {
  Scope scope;
  Flag flag;
};

/// The shared flags are read into these. Those beside `arguments` are converted once the whole command line is read.
struct SharedValues {
  Arguments arguments{};
  std::string timeout{};
  std::string load_restrictor{};
  std::string diagnostics{};
};

/// The command without a name is first.
[[nodiscard]] std::vector<ListedCommand> all_commands();

[[nodiscard]] std::vector<SharedFlag> shared_flags(SharedValues& values);

[[nodiscard]] bool fits(Scope scope, const Command& command);

[[nodiscard]] inline bool is_positional(const Flag& flag) { return flag.names[0] != '-'; }
[[nodiscard]] inline bool takes_value(const Flag& flag) { return !std::holds_alternative<bool*>(flag.target); }
[[nodiscard]] inline bool is_repeatable(const Flag& flag) {
  return std::holds_alternative<std::vector<std::string>*>(flag.target);
}

/// Gives `-o` and `--output` for `-o,--output`.
[[nodiscard]] std::vector<std::string_view> spellings_of(const Flag& flag);

}  // namespace patchset::cli
