// Holds the settings of one run, and what it gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "patchset/core/path/footprint.hpp"
#include "patchset/core/yaml/change.hpp"
#include "patchset/core/yaml/packed_tree.hpp"
#include "patchset/engine/plan/plan.hpp"

namespace patchset::engine {

/// Holds a value for some of a run's resources. Unlike a map, it leaves no small blocks among the trees in the heap,
/// where they would keep freed trees from joining into room for larger ones. References last until the next value is
/// added.
template <typename Value>
class ByPosition {
 public:
  Value& operator[](std::size_t position) {
    if (position >= slots_.size()) slots_.resize(position + 1, kNone);
    if (slots_[position] == kNone) {
      slots_[position] = static_cast<std::uint32_t>(values_.size());
      values_.emplace_back();
    }
    return values_[slots_[position]];
  }

  /// Gives null if the resource has no value.
  [[nodiscard]] const Value* find(std::size_t position) const {
    return position < slots_.size() && slots_[position] != kNone ? &values_[slots_[position]] : nullptr;
  }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  std::vector<std::uint32_t> slots_;
  std::vector<Value> values_;
};

struct RunSettings {
  /// The result goes back into the user's files: opt-in annotations stay, and encrypted files are left alone.
  bool edits_files = false;
  /// Fills in the result's `reports`. Every version of every tree then stays in memory.
  bool keeps_reports = false;
  /// A resource that names no namespace goes into one that we were not told, so no pattern can be judged by it.
  bool lacks_namespace = false;
  /// The kustomization that runs the PatchSet sets this namespace. It counts where no resource could show that.
  std::string kustomization_namespace{};
  /// Fills in the result's `turns`. It needs `keeps_reports`, which keeps the trees that they point to.
  bool keeps_turns = false;
};

/// Says what one patch, or one entry with a mode, did to one resource.
struct Application {
  std::string entry;  ///< The user knows it by this: `patches[2]`, an entry's name, `fragment NAME`.
  yaml::Node patch;
  std::size_t first = 0;  ///< Its changes are `count` of the report's, from here.
  std::size_t count = 0;
  std::string skipped{};                ///< This says why it did not apply, and is empty if it did.
  std::vector<const Patch*> patches{};  ///< These all took part.

  /// Tells whether it made the resource, whose fields are then its changes.
  [[nodiscard]] bool creates() const { return skipped.empty() && !patches.empty() && patches.front()->creates; }
};

struct Report {
  std::vector<yaml::Change> changes;
  std::vector<Application> applications;
};

/// A later layer may cure such a finding. It is among the run's diagnostics too, as an advisory warning.
struct OpenFinding {
  std::size_t position = 0;
  std::string fault{};  ///< Names the fault, as `schema::Finding` does.
  Diagnostic diagnostic{};
};

/// Says what came of one `create` for one resource, or for none.
struct Creation {
  enum class Outcome : std::uint8_t {
    Made,
    Same,  ///< It was there with this content, or with what the other entries make of this content.
    Kept,  ///< It was there with other content, and `ifExists: keep` let that win.
  };

  std::size_t position = 0;  ///< This is the position of the resource that was made, or that was there.
  const Patch* patch = nullptr;
  std::optional<std::size_t> target{};  ///< It was asked for on behalf of the resource at this position.
  Outcome outcome = Outcome::Made;
};

/// Holds one patch's work on one resource, with all that it read and wrote there.
struct Turn {
  std::size_t position = 0;
  const Patch* patch = nullptr;
  yaml::Node before{};
  krm::Resource after{};
  path::Footprint footprint{};
};

/// Owns, or keeps alive, all that its trees and reports point to.
struct Result {
  std::shared_ptr<const Plan> plan{};
  std::shared_ptr<const krm::Input> input{};
  RunSettings settings{};
  yaml::Arena arena{};
  yaml::Arena scratch_text{};  ///< Edits are built in this. Between them it holds only text, which is never freed.
  ByPosition<yaml::PackedTree> trees{};  ///< These hold the latest version of each edited resource.
  std::list<UnfoldedUse> opt_ins{};

  std::vector<krm::Resource> resources{};   ///< There is one for each of the input's items, and then each created one.
  std::vector<Creation> creations{};        ///< These are in the order in which they had their turns.
  std::vector<std::size_t> unplaced{};      ///< These created resources follow no other. They come last, or get files.
  std::map<std::size_t, Report> reports{};  ///< The key is a position in `resources`.
  std::vector<OpenFinding> open_findings{};
  std::vector<Turn> turns{};  ///< These are in the order in which they happened.

  /// These are the plan's and the run's. With an error among them, the resources are half done and must not be written.
  Diagnostics diagnostics{};

  [[nodiscard]] std::span<const krm::Resource> resources_of(const krm::InputFile& file) const {
    return std::span(resources).subspan(file.first, file.count);
  }

  /// Gives the positions of the file's items and of all that is created into it, in the order of the output.
  [[nodiscard]] std::vector<std::size_t> positions_in(const krm::InputFile& file) const;

  /// Gives the file's documents after the run. Standard input ends with the resources that are `unplaced`.
  [[nodiscard]] krm::Documents documents_of(const krm::InputFile& file, yaml::Arena& scratch) const;

  [[nodiscard]] std::vector<yaml::Node> roots_of(const krm::InputFile& file, yaml::Arena& scratch) const {
    return documents_of(file, scratch).roots;
  }
};

}  // namespace patchset::engine
