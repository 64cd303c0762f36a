// Knows the words that a checkout's manifests and Kubernetes' own types use, and so tells a slip of one.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace patchset::inspect {

/// Its words are the names of fields, and values that are one capitalised word, as the choices of an enum are. It reads
/// the files when it is first asked, and is thread-safe.
class Vocabulary {
 public:
  explicit Vocabulary(std::set<std::string> directories) : directories_(std::move(directories)) {}

  /// Gives the word of which `written` is a plain slip. It gives none if Kubernetes or a file other than `file`, which
  /// is named as in messages, has `written` too.
  [[nodiscard]] std::string_view meant_by(std::string_view written, std::string_view file);
  /// Whether Kubernetes or a file other than `file` has the word.
  [[nodiscard]] bool has_beyond(std::string_view word, std::string_view file);

 private:
  void read();

  std::set<std::string> directories_;
  std::once_flag once_;
  std::map<std::string, std::string, std::less<>> words_;  ///< A word that only one file has is mapped to that file.
};

}  // namespace patchset::inspect
