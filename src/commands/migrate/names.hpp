// Names and describes new fragments by what they do, and their parameters by what they set.
#pragma once

#include "draft.hpp"

namespace patchset::commands::migrate {

/// An effect is one thing that a patch does, in words.
struct Effect {
  std::string verb{};    ///< This is set, add, clear, remove, move, copy, check, rename or delete.
  std::string topic{};   ///< This word, such as `replicas`, says what changes. It is empty for the whole resource.
  std::string detail{};  ///< This names the one label, annotation or variable that changes, if there is only one.
  std::string kind{};    ///< This is empty for any kind.
  std::string name{};    ///< This is empty for any name.

  bool operator==(const Effect&) const = default;
};

/// Gives what a draft does, each effect once.
[[nodiscard]] std::vector<Effect> effects_of(const Draft& draft);

/// Gives the keys that say most about a value, the last one first: `memory`, `limits`, `resources`.
[[nodiscard]] std::vector<std::string> telling_keys(const KeyTrail& trail);
/// Says how many of the telling keys it takes to stand alone.
[[nodiscard]] std::size_t keys_needed(std::span<const std::string> keys);

/// Says in a sentence or two all that a draft does. Gives an empty string if that would take more.
[[nodiscard]] std::string describe(const Draft& draft);

/// Gives the stages, such as `staging`, that the users' directories below `tops` are named after.
[[nodiscard]] std::set<std::string> stages_of(const Draft& draft, std::span<const std::string> tops);

/// Gives each new draft a name that is not among `taken`, or else none. `tops` are the directories being migrated.
void name_drafts(std::span<Draft> drafts, std::set<std::string> taken, std::span<const std::string> tops);

/// Names a parameter for each place. Two names are the same if no key tells their places apart.
[[nodiscard]] std::vector<std::string> parameter_names(std::span<const KeyTrail> places);

}  // namespace patchset::commands::migrate
