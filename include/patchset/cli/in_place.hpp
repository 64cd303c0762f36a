// Replaces files so that each is always either whole and old or whole and new.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace patchset::cli {

/// Stages every file beside its original, and only then renames them. What is not committed is cleaned away.
class Replacements {
 public:
  Replacements() = default;
  ~Replacements();
  Replacements(const Replacements&) = delete;
  Replacements& operator=(const Replacements&) = delete;

  /// `name` is for messages, and may be a symlink to `real_path`. The mode and, if allowed, the owner are kept.
  /// All of these throw Error.
  void stage(const std::string& name, const std::string& real_path, std::string_view bytes);
  void stage_removal(const std::string& name, const std::string& real_path);
  void commit();

 private:
  struct Staged {
    std::string name;
    std::string real_path;
    std::string temporary;  ///< Empty for a removal.
  };
  std::vector<Staged> staged_;
};

}  // namespace patchset::cli
