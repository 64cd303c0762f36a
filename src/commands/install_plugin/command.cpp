// Writes the shim through which kustomize runs patchset as a legacy plugin.
#include <fmt/core.h>
#include <unistd.h>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/commands/common/command.hpp"
#include "patchset/project/kustomize/relay.hpp"

namespace patchset::commands {
namespace {

namespace fs = std::filesystem;

/// Every release's shim has these words.
constexpr std::string_view kShimMark = "Runs patchset as a legacy exec plugin";

/// Words after the first come from the config's `argsOneLiner`, and are not to be trusted.
std::string shim_text() {
  return fmt::format(R"(#!/bin/sh
# {} of kustomize. `patchset install-plugin` wrote this file.
program={}
[ -x "$program" ] || program=patchset
exec "$program" --root "${{KUSTOMIZE_PLUGIN_CONFIG_ROOT:-.}}" --allow-empty --rewritten-config --config "$1"
)",
                     kShimMark, shell_word(std::filesystem::path(os::this_program()).string()));
}

fs::path shim_path() {
  const fs::path home = kustomize::plugin_home();
  if (home.empty()) {
    throw Error(Code::Usage, {}, "there is no home directory to install the plugin in",
                "set KUSTOMIZE_PLUGIN_HOME, here and for kustomize");
  }
  return home / kustomize::plugin_path("patchset.dev/v1", "PatchSet");
}

/// kustomize starts a plugin in the kustomization's directory, from where a relative home leads nowhere.
std::string command_to_build_with() {
  const fs::path home = kustomize::plugin_home();
  const std::string variable =
      home.is_relative() ? fmt::format("KUSTOMIZE_PLUGIN_HOME={} ", shell_word(fs::absolute(home).string())) : "";
  return variable + "kustomize build --enable-alpha-plugins DIR";
}

/// Gives null if no shim is installed.
const SourceText* read_earlier_shim(const fs::path& path, yaml::Arena& memory) {
  if (!job::identify(path)) return nullptr;
  const SourceText& text = memory.add_source(path, os::read_file(path, kMaxSourceFileBytes));
  if (text.text().find(kShimMark) != std::string_view::npos) return &text;
  throw Error(Code::CannotWrite, {.file = path}, "this file is not patchset's shim",
              "no file was changed; move it away if you no longer need it");
}

void run_install_plugin(const Request& /*request*/, Response& response) {
  const auto memory = std::make_shared<yaml::Arena>();
  response.memory = memory;
  const fs::path path = shim_path();
  const SourceText* earlier = read_earlier_shim(path, *memory);
  const bool is_current = earlier != nullptr && earlier->text() == shim_text() && access(path.c_str(), X_OK) == 0;
  if (!is_current) {
    response.edits.push_back(job::edit_of(path, earlier, shim_text()));
    response.edits.back().is_program = true;
  }
  response.output = fmt::format("{} {}\nBuild with: {}\n", is_current ? "Already installed:" : "Installed",
                                printable(path.string()), printable(command_to_build_with()));
}

}  // namespace

Command install_plugin_command() {
  return {.name = "install-plugin",
          .help = "Let `kustomize build --enable-alpha-plugins` run PatchSets",
          .operand = Operand::Nothing,
          .run = run_install_plugin};
}

}  // namespace patchset::commands
