// Holds the resources while a run changes them, and keeps identities, the index and the reports in step.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "patchset/core/krm/input.hpp"
#include "patchset/core/match/index.hpp"
#include "patchset/engine/apply/result.hpp"
#include "patchset/engine/apply/typos.hpp"
#include "patchset/engine/apply/validation.hpp"

namespace patchset::engine {

/// Knows which items of the input SOPS has encrypted.
class Encryption {
 public:
  explicit Encryption(const krm::Input& input);

  /// Gives SOPS's metadata on the item, or on the List that holds it, or else Absent.
  [[nodiscard]] yaml::Node metadata_of(std::size_t position) const;

  /// The checksum covers a whole file, so one encrypted document seals the others beside it.
  [[nodiscard]] bool seals_file_of(std::size_t position) const { return sealed_.contains(position); }

 private:
  std::map<std::size_t, yaml::Node> metadata_;
  std::set<std::size_t> sealed_;
};

/// Proposes a new version of one resource. Both trees are as patches see them, without the callers' bookkeeping.
struct Edit {
  yaml::Node before{};
  yaml::Node after{};                            ///< This is Absent if the resource is deleted.
  std::span<const Patch* const> patches{};       ///< These made the edit.
  std::string_view label{};                      ///< This names their entry as the user knows it.
  yaml::Node origin{};                           ///< Messages that have no better place point here.
  std::vector<yaml::Change>* changes = nullptr;  ///< `commit` takes these, if `changes_of` has been called already.
};

/// Holds what a series of edits, each of which `Workspace::is_routine`, has made of one resource.
struct RoutineEdits {
  yaml::PackedTree::Packed tree{};
  std::vector<const Patch*> authors{};  ///< These changed it.
  schema::History history{};
  bool changes_metadata = false;

  void note(std::span<const yaml::Change> changes, const Patch& author);
};

/// Describes a resource of the input that is in the way of a `create`. It may yet prove to be what an earlier run made.
struct Clash {
  std::size_t position = 0;
  yaml::Node wanted;  ///< This was to be created.
  yaml::Node found;   ///< This was there at that moment.
  Diagnostic error;
};

class Workspace {
 public:
  Workspace(Result& result, RunSettings run_settings);

  /// Gives the resource as patches see it.
  [[nodiscard]] yaml::Node visible(std::size_t position);

  /// Does the same, and keeps that version valid for the whole run.
  [[nodiscard]] yaml::Node keep_visible(std::size_t position);

  /// Checks the edit and makes it the resource. Throws Error for one that is not permitted. Gives false, with a
  /// warning, if the resource's file is encrypted and so was left alone.
  bool commit(std::size_t position, const Edit& edit);

  /// Tells whether `commit` would do no more with this edit of an item of the input than put the new tree in place and
  /// note its changes. Throws Error for one that is not permitted.
  [[nodiscard]] bool is_routine(std::size_t position, const Edit& edit) const;

  /// Copies from `scratch` what a new version of the resource needs. Several threads may call it at once.
  [[nodiscard]] yaml::PackedTree::Packed pack(std::size_t position, const yaml::Node& root, const yaml::Arena& scratch,
                                              yaml::CommonParts& common) const;

  /// Makes the result of these edits the resource, in a run that keeps no reports.
  void commit(std::size_t position, RoutineEdits edits);

  /// Takes in the resource of a `create`, whose position it gives. References to other resources are then invalid.
  std::size_t add(krm::Resource resource, std::optional<std::size_t> target, const Patch& patch,
                  std::string_view label);

  /// Notes that the resource of a `create` was there already.
  void note_existing(const Creation& creation, std::string_view label);

  /// Counts the resources that came with the input. The created ones follow them.
  [[nodiscard]] std::size_t item_count() const { return result_.input->items().size(); }

  /// The run has then failed, and each further patch would take as long again to reach the same limit.
  [[nodiscard]] bool has_reached_limit() const {
    return diagnostics.failed() && diagnostics.all().back().code == Code::Limit;
  }

  /// Gives the patch that created the resource, or null for one of the input.
  [[nodiscard]] const Patch* creator_of(std::size_t position) const;

  /// Gives the namespace that kustomize has given the resources so far, and would give a new one. It may be empty.
  [[nodiscard]] std::string_view namespace_of_build();

  /// Says whether the input comes from `kustomize build`.
  [[nodiscard]] bool is_in_build() const;

  [[nodiscard]] std::vector<yaml::Change> changes_of(const Edit& edit) const;

  /// Makes `after` the resource with no checks and no report, as when a mode takes off what it will put back.
  void replace_unreported(std::size_t position, const yaml::Node& before, const yaml::Node& after);

  /// Says whether the result would go back into a file that SOPS has sealed.
  [[nodiscard]] bool is_sealed(std::size_t position) const {
    return settings.edits_files && encryption_.seals_file_of(position);
  }

  /// Notes for `explain` and `-v` why a patch did not apply.
  void note_skip(std::size_t position, const Patch& patch, std::string_view label, std::string why);

  /// These enclose a patch's work on a resource. The footprint is null unless the run keeps its turns.
  [[nodiscard]] path::Footprint* begin_turn(std::size_t position, const Patch& patch);
  void end_turn();

  /// Reports a message about a resource.
  void report(std::size_t position, Diagnostic diagnostic);

  /// Runs `step`, and reports the Error that it throws as being about that resource.
  template <typename Step>
  void attempt(std::size_t position, Step step) {
    try {
      step();
    } catch (const Error& error) {
      report(position, error.diagnostic());
    }
  }

  /// Does the same for a step that edits the resource. No tree that it builds, and no earlier version of the resource,
  /// may be used afterwards, unless `start_of_entry` has kept that. All edits but the last touches to annotations must
  /// go through here: a tree built elsewhere would point into versions that the next edit frees.
  void edit_briefly(std::size_t position, const std::function<void()>& step);

  /// Does the same for a step that commits edits which were built in `scratch`, and that reports its own errors.
  void edit_briefly(std::span<const std::size_t> positions, yaml::Arena scratch, const std::function<void()>& step);

  /// Gives the resource as it was before the patch's entry if `$from` needs that, and otherwise Absent.
  [[nodiscard]] yaml::Node start_of_entry(std::size_t position, const Patch& patch);

  /// Reports what the patches wrote against the schemas.
  void validate() { validation_.report(result_); }

  const Plan& plan;
  const RunSettings settings;
  const krm::Scopes scopes;
  std::vector<krm::Resource>& resources;
  /// These resources came with annotations, and so may have a record or opt in. None of them is tooling.
  const std::vector<std::size_t> annotated;
  yaml::Arena& arena;
  Diagnostics& diagnostics;
  match::Index index;
  Typos typos;
  std::vector<Clash> clashes;

 private:
  [[nodiscard]] bool refuse_sealed(std::size_t position, const Edit& edit);
  void check_new_identity(std::size_t position, const Edit& edit) const;
  void edit_in(yaml::Arena& scratch, std::span<const std::size_t> positions, const std::function<void()>& step);
  void keep_report(std::size_t position, const Edit& edit, std::vector<yaml::Change> changes);
  void remember_name(krm::Resource& resource);

  struct EntryStart {
    const Patch* first = nullptr;
    yaml::Node root;
  };

  Result& result_;
  Validation validation_;
  std::unordered_map<std::size_t, EntryStart> entry_starts_;
  Encryption encryption_;
  std::vector<const Patch*> creators_;  ///< There is one for each created resource.
  std::optional<std::string_view> namespace_of_build_;
};

}  // namespace patchset::engine
