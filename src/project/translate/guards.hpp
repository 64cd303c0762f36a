// Writes the guards that make kustomize fail once a resource no longer has what some patches read in it.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "results.hpp"
#include "writing.hpp"

namespace patchset::translate {

/// A resource has this field between its guards and the end of their checks. Errors quote it, so it says what to do.
inline constexpr std::string_view kHolder = kNeedsCompile;

/// A JSON patch can only test that a value equals another. What needs more is copied into the holder for a replacement.
struct Guards {
  std::string operations{};
  std::vector<std::string> must_be_set{};  ///< These are field paths.
  std::vector<std::string> must_match{};   ///< These are field paths that end in a pattern.
  std::set<std::string> held{};            ///< These are the holder's keys.

  /// Gives a new key of the holder that names the field at the end of `trail`.
  [[nodiscard]] std::string new_key(std::span<const yaml::Step> trail, std::string_view suffix = {});
};

/// `images` are those of which only the name matters. Throws a refusal.
[[nodiscard]] Guards guards_of(const yaml::Node& resource, const Touched& touched, std::span<const ImageChange> images);

/// Throws a refusal for what no JSON patch can test or write, since kustomize keeps its own annotations there.
void refuse_whole_metadata(const yaml::Node& before, const yaml::Node& after, const Touched& touched);

}  // namespace patchset::translate
