// Finds where kustomize keeps legacy plugins, and brings its calls of ours back into the process that started it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>

#include "patchset/base/os/files.hpp"
#include "patchset/base/os/platform.hpp"
#include "patchset/base/os/process.hpp"
#include "patchset/base/os/temporary.hpp"

namespace patchset::kustomize {

/// Gives the directory in which kustomize finds plugins now. It passes over those that are missing, so this may be
/// empty.
[[nodiscard]] std::filesystem::path plugin_home_in_use();

/// Gives the directory to install a plugin in: the one that the user names, or is in use, or would be. It is empty for
/// a user without a home.
[[nodiscard]] std::filesystem::path plugin_home();

/// Gives a plugin's file within that. Throws Error, without a place, for names that would lead elsewhere.
[[nodiscard]] std::filesystem::path plugin_path(std::string_view api_version, std::string_view kind);

struct PluginCall {
  std::string directory{};  ///< This is the directory of the kustomization that lists the config.
  std::string config{};     ///< This is the config as kustomize has rewritten it.
  std::string input{};
};

/// A plugin home in which this very program stands for some plugins. Started from there, it does nothing but pass the
/// call through a socket, so all PatchSets of all builds share one cache of refs, and their results stay at hand.
class Relay {
 public:
  /// These run on a thread of the relay's, for one call at a time, while kustomize waits.
  struct Handlers {
    /// Gives what the plugin prints, or nothing for a failure.
    std::function<std::optional<std::string>(PluginCall)> run_plugin{};
    /// This is given the directory of each remote base that has been cloned, before kustomize reads it.
    std::function<void(const std::string&)> prepare_clone{};
    /// This is given the name of a forbidden program that kustomize has tried to start.
    std::function<void(const std::string&)> note_refusal{};
  };

  explicit Relay(Handlers handlers);
  ~Relay();
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;

  /// Stands for the plugin of this kind. Throws Error if the names are no plain path. A handler may call it.
  void serve(std::string_view api_version, std::string_view kind);
  /// Offers the plugins of another home too, but for those that are served.
  void offer_plugins_of(const std::filesystem::path& home);
  /// Makes the program of this name fail, for a kustomize that has the environment. Installed plugins can still run it.
  void forbid(const char* program);
  /// Has `prepare_clone` called for the remote bases of such a kustomize.
  void watch_clones();
  /// Keeps such a kustomize from having docker pull an image.
  void forbid_pulls();

  [[nodiscard]] os::Environment environment() const;

  /// Waits for the last call, and throws what a handler threw.
  void finish();

 private:
  void answer_calls();
  [[nodiscard]] std::optional<std::string> answer(const std::string& call) const;

  os::TemporaryDirectory directory_;
  Handlers handlers_;
  os::Descriptor listener_;
  os::PipeEnds stop_;
  std::exception_ptr fault_;
  std::thread thread_;
};

/// If this process was started from a relay's directory, does its part and gives the exit status.
[[nodiscard]] std::optional<int> act_as_relay(std::span<const char* const> words);

}  // namespace patchset::kustomize
