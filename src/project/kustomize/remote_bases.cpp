#include "remote_bases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "patchset/project/kustomize/checks.hpp"
#include "patchset/project/kustomize/mirror.hpp"

namespace patchset::kustomize {
namespace {

namespace fs = std::filesystem;

/// Gives the only field of a refused kustomization, which kustomize names when it fails on it.
std::string field_for_refusal(std::size_t number) { return fmt::format("patchset-refusal-{}-", number); }

/// The clone is gone when the message is read, so its place is put into words.
Diagnostic about_remote_base(Diagnostic fault, const std::string& clone) {
  const fs::path file = fs::absolute(fault.where.file).lexically_normal().lexically_relative(clone);
  fault.message = fmt::format("patchset refuses this remote base for its {}: {}", file.string(), fault.message);
  fault.where = {};
  return fault;
}

}  // namespace

std::vector<Plugin> RemoteBases::prepare(const std::string& clone) {
  // A clone is prepared again when its submodules have come, so each pass reads it anew.
  Store& store = stores_.emplace_back(os::disk(), Compiled::AsWritten);
  std::vector<Plugin> functions;
  std::map<std::string, std::string> replacements;
  for (const std::string& directory : find_kustomizations(std::array{clone})) {
    Build checked;
    checked.diagnostics.attempt([&] {
      const Tree tree = read_tree(directory, store);
      check_before_build(tree, settings_, checked);
      for (auto& [file, text] : files_with_legacy_plugins(tree)) {
        if (!job::path_below(clone, file))
          throw Error(Code::OutsideRoot, {.file = directory}, "it lists a PatchSet outside its repository");
        replacements.emplace(file, std::move(text));
      }
      for (const Plugin& plugin : tree.plugins) {
        if (plugin.lister != &tree.top() || !plugin.is_ours()) continue;
        if (krm::FunctionSpec::of(plugin.config).written.exists()) functions.push_back(plugin);
      }
    });
    const std::string file = kustomization_file_in(directory);
    if (!checked.diagnostics.failed() || file.empty()) continue;
    replacements[file] = field_for_refusal(refusals_.size()) + ": true\n";
    refusals_.push_back({about_remote_base(checked.diagnostics.all().front(), clone), checked.needs_trust});
  }
  for (const auto& [file, text] : replacements) os::check_temporary_write(os::replace_file(file, text), file);
  return functions;
}

const RemoteBases::Refusal* RemoteBases::refusal_behind(std::string_view complaint) const {
  for (std::size_t number = 0; number < refusals_.size(); ++number) {
    if (complaint.find(field_for_refusal(number)) != std::string_view::npos) return &refusals_[number];
  }
  return nullptr;
}

}  // namespace patchset::kustomize
