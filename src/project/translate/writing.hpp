// Writes kustomize's transformer configs, and the patches in them, as text.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "patchset/core/yaml/arena.hpp"

namespace patchset::translate {

/// Errors of kustomize's that we can word have this in them.
inline constexpr std::string_view kNeedsCompile = "needs patchset compile";

/// Gives the pointer to a scratch copy of a resource's field. An error in a test of the copy quotes it.
[[nodiscard]] std::string copy_for_tests(std::string_view kind, std::string_view name, std::string_view field);

/// Gives the data without its comments, quotes and anchors, so that how it was written cannot change the bytes.
[[nodiscard]] yaml::Node bare(const yaml::Node& node, yaml::Arena& arena);

/// Spells data for use inside brackets.
[[nodiscard]] std::string flow(const yaml::Node& value);
[[nodiscard]] std::string flow(std::string_view string);

/// Spells a map that has entries in block style.
[[nodiscard]] std::string block(const yaml::Node& map);

/// Gives one line, whatever the text holds.
[[nodiscard]] std::string comment(std::string_view text);

/// Gives the pointer to a key of the map at `parent`.
[[nodiscard]] std::string pointer_to(std::string_view parent, std::string_view key);

/// Each of these gives one operation of a JSON patch. `value` has been spelt by `flow`.
[[nodiscard]] std::string operation(std::string_view name, std::string_view path, std::string_view value = {});
[[nodiscard]] std::string transfer(std::string_view name, std::string_view from, std::string_view path);
/// This one writes a map or list over several lines, so that a change in it is a small one.
[[nodiscard]] std::string operation_with(std::string_view name, std::string_view path, const yaml::Node& value);

/// Gives the merge patch that deletes what a target selects.
[[nodiscard]] std::string deletion_text(std::string_view kind);

/// Gives the `source` of a replacement that fails without the resource that has these fields.
[[nodiscard]] std::string demanding_source(std::string_view resource, bool ejects);

/// Collects the documents of a file under `transformers:`.
class Transformers {
 public:
  /// Every config's name starts with `prefix`, since kustomize refuses two of one name among all such files.
  explicit Transformers(std::string prefix) : prefix_(std::move(prefix)) {}

  /// The next document starts a section with this title. A section without a document is left out.
  void heading(std::string_view title) { remarks_ = title.empty() ? "" : comment("=== " + std::string(title)); }
  /// The next document gets this comment, after any that it has already.
  void remark(std::string_view text) { remarks_ += comment(text); }
  void add(std::string_view kind, std::string_view name, std::string_view fields);
  /// `target` is a map in flow style, or empty. `more` holds further fields.
  void add_patch(std::string_view name, std::string_view target, std::string patch, std::string_view more = {});
  /// The next patch names its resource in the line that git quotes at the top of each hunk of a diff.
  void caption(std::string_view kind, std::string_view name);
  /// Makes the build fail without the resource that has these fields.
  void add_demand(std::string_view name, std::string_view resource, bool ejects);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string prefix_;
  std::set<std::string> names_;
  std::string remarks_;
  std::string caption_;
  std::string text_;
};

}  // namespace patchset::translate
