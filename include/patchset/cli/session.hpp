// What every command works with: its arguments, memory, messages, config and input.
#pragma once

#include <cstddef>

#include "patchset/cli/arguments.hpp"
#include "patchset/engine/run.hpp"

namespace patchset::cli {

struct Session {
  Arguments arguments;
  yaml::Arena arena{};
  Diagnostics diagnostics{};
  yaml::Stream config_file{};  ///< Of `--config`.
  std::size_t config_document = 0;
  config::PatchSet patch_set{};
  krm::Input input{};
  engine::Outcome outcome{};

  /// Reads the files of `-f`, else standard input.
  void read_input();
  /// Decodes `--config`, else the ResourceList's functionConfig, and adds the entries of `-p`.
  void read_config();
  /// Reads both and runs the engine. False if an error was reported.
  bool run_engine();

  [[nodiscard]] engine::Settings settings() const;
  /// Applies `--strict`, and says whether no error has been reported.
  bool all_well();
};

/// Each returns the exit status unless it reports an error.
int filter(Session& session);
int diff(Session& session);
int explain(Session& session);
int update(Session& session);
int bundle(Session& session);

}  // namespace patchset::cli
