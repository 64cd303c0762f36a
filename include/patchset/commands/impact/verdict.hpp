// Judges two renderings of one consumer, and says what another version of a repository does to it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "patchset/commands/impact/deployable.hpp"

namespace patchset::commands::impact {

/// An effect is one difference between the two builds, with what is secret masked.
struct Effect {
  ResourceRef resource{};
  yaml::Change::Op op = yaml::Change::Op::Add;
  std::string field{};          ///< This is empty for the whole resource.
  std::string general_field{};  ///< This is the field with `*` for each element's key.
  yaml::Node before{};
  yaml::Node after{};
  std::optional<Location> author{};  ///< It wrote the new value or, if there is none, the old.
  bool is_record = false;            ///< The field is the annotation in which a mode records what it wrote.
  yaml::Node new_resource{};         ///< For a resource that is added, this is all of it, and `after` is Absent.
};

/// Gives the differences between two renderings. `values` comes to own the values in them.
[[nodiscard]] std::vector<Effect> effects_between(const Rendering& before, const Rendering& after, yaml::Arena& values);

/// The key is equal for effects that do the same to a field, whichever field that is.
[[nodiscard]] std::string key_of_values(const Effect& effect);

enum class Status {
  Unchanged,
  Changed,
  Breaks,
  Broken,       ///< It fails today as well, which is not the new version's fault.
  NotCompared,  ///< Nothing is known of what the new version does to it.
  Added,        ///< This and `Removed` are only for a comparison with a commit.
  Removed,
};

struct Verdict {
  std::string path{};
  Status status = Status::Unchanged;
  std::vector<Effect> effects{};
  /// These say why it fails or was not compared, or else they are the warnings that are new. They quote no line.
  std::vector<Diagnostic> messages{};
  yaml::Arena values{};  ///< This owns the values of the effects.
};

/// Gives a verdict with the rendering's errors. A report is for others to read, and a checkout can name any file, so
/// they quote no line.
[[nodiscard]] Verdict verdict_of_failure(std::string path, Status status, const Rendering& failed);

/// Whether the rendering failed for want of a repository or a file that must be fetched.
[[nodiscard]] bool lacks_source(const Rendering& failed);

/// Another program may write something new each time, which a further rendering of the earlier side shows. This drops
/// the effects on such fields, unless a library wrote them.
void drop_random_effects(const Rendering& before, const Rendering& again, std::vector<Effect>& effects);

/// Gives the warnings that only `after` has.
[[nodiscard]] std::vector<Diagnostic> new_warnings(const Diagnostics& before, const Rendering& after);

/// Makes errors of the verdict's warnings, by which the consumer then breaks.
void apply_strict(Verdict& verdict);

/// Gives the verdict that a consumer was not compared, with the reason ahead of any errors of the rendering.
[[nodiscard]] Verdict verdict_of_doubt(std::string path, const Diagnostic& reason, const Rendering& failed = {});

/// Gives the verdict that a consumer was not compared, if its rendering failed and might not where it is deployed.
[[nodiscard]] std::optional<Verdict> verdict_of_local_failure(const std::string& path, const Deployable& deployable,
                                                              const Rendering& failed,
                                                              const kustomize::BuildSettings& settings,
                                                              const fleet::Checkouts& checkouts);

/// Whether the rendering may have failed for what only `-k` refuses at the end of a build. kustomize deploys that, so
/// it must not hide a change.
[[nodiscard]] bool may_fail_only_as_final(const Rendering& rendering);

/// Whether the build may run a program, such as helm, that writes something new each time.
[[nodiscard]] bool may_be_random(const kustomize::Tree& tree, const kustomize::BuildSettings& settings);

/// Renders a deployable without and with the versions that `overrides_for` of the settings' job gives. Under the job's
/// `strict`, a new warning breaks it. There is no verdict if it turns out not to have any such repository.
[[nodiscard]] std::optional<Verdict> judge(const Deployable& deployable, const fleet::Checkouts& checkouts,
                                           const kustomize::BuildSettings& settings, source::Sources& sources);

}  // namespace patchset::commands::impact
