// Models a fragment in the making, which is known by the entries that it is to replace.
#pragma once

#include <optional>

#include "patch_occurrence.hpp"
#include "patchset/engine/plan/fragment_library.hpp"

namespace patchset::commands::migrate {

/// A copy holds the neighbouring entries that one use replaces. The n-th of each copy is one member of the fragment.
using Copy = std::vector<const PatchOccurrence*>;

struct Use {
  Copy copy{};
  std::vector<yaml::Node> arguments{};  ///< There is one for each parameter, which is Absent to take a default.
  bool has_target = false;              ///< It narrows a fragment that the library had to the copy's target.

  [[nodiscard]] const PatchListFile* user() const { return copy.front()->list_file; }
};

/// A member is what the copies of one entry have in common. A placeholder stands wherever they differ.
struct Member {
  std::optional<Target> target{};
  bool must_match = false;  ///< Copies named their resource, and so failed without it.
  yaml::Node options{};
  const yaml::Stream* source = nullptr;  ///< The patches are edited versions of its documents.
  std::vector<yaml::Node> patches{};
  std::vector<std::string> comments{};  ///< These paragraphs hold for every user.
};

struct Draft {
  std::vector<Use> uses{};
  std::vector<Member> members{};
  /// None has a default or an example, since either would put one user's value into the library.
  std::vector<std::string> parameters{};
  std::vector<KeyTrail> places{};           ///< Each parameter is first used here.
  std::size_t settings = 0;                 ///< It sets or deletes this many things.
  const engine::Fragment* known = nullptr;  ///< If this is set, the library has the fragment, and it has no members.

  /// A twin has been seen to serve a part of its stage, so its name must not claim that stage, even if the twin goes.
  bool shares_stage = false;
  std::string name{};
  std::string description{};
  std::ptrdiff_t saves = 0;  ///< The repository gets shorter by this many lines.

  [[nodiscard]] std::set<const PatchListFile*> users() const;
};

/// Gives the text that stands for the parameter at this position.
[[nodiscard]] std::string placeholder_for(std::size_t parameter);
[[nodiscard]] bool is_placeholder(std::string_view text);

/// Drafts a fragment without a name. Gives nothing if the copies are all of one file, or differ in more than a few
/// parameters that their places can name.
[[nodiscard]] std::optional<Draft> draft_of(std::span<const Copy> copies, yaml::Arena& arena);

/// Gives the comments of one entry of a copy, which for the first include the heading.
[[nodiscard]] std::vector<std::string> comments_of(const Copy& copy, std::size_t member);

}  // namespace patchset::commands::migrate
