// Says what to fetch and on which terms, and whether two URLs or directories are the same repository.
#pragma once

#include <compare>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "patchset/core/source/url.hpp"

namespace patchset::source {

struct RemoteSettings {
  bool offline = false;
  bool frozen = false;
  double timeout_seconds = 60;
  /// This is told what a slow fetch waits for, and "" when the wait is over. Calls never overlap.
  std::function<void(std::string_view)> progress{};
};

struct Revision {
  std::string name{};  ///< The repository's name in the PatchSet; empty for URL shorthand.
  std::string url{};   ///< It may hold credentials.
  std::string ref{};   ///< Branch, tag or full commit id; empty for HEAD.
  std::string pin{};   ///< A full commit id that wins over `ref`; empty when unpinned.
  std::string base{};  ///< The directory that a `url` which is a relative path starts from.
};

struct GitRequest {
  Endpoint endpoint{};  ///< A local path is absolute.
  std::string ref{};    ///< It is never empty.
  std::string pin{};    ///< It is also set when `ref` is a commit id.
  std::string label{};  ///< The repository's name, or else its URL as it may be shown.

  /// The key is equal for requests that one fetch serves.
  [[nodiscard]] std::string key() const { return endpoint.url() + "\n" + (pin.empty() ? ref : pin); }
  [[nodiscard]] std::string commit_entry(std::string_view id) const;
  [[nodiscard]] std::string ref_entry() const;
  [[nodiscard]] std::string tags_entry() const;
};

/// Throws Error for an unsafe URL, ref or pin.
[[nodiscard]] GitRequest check_revision(const Revision& revision);

/// Gives the subject of a message, such as `repository platform (https://example.com/platform.git)`.
[[nodiscard]] std::string describe(const Revision& revision);

/// An id leaves out what differs between the ways to one repository: the scheme, the user, a default port, `.git`, and
/// symlinks in a local path. It says what the user means, and must not decide where credentials or cached files go.
class RepositoryId {
 public:
  RepositoryId() = default;

  /// A relative path starts at `base`. An empty or malformed URL gives an empty id.
  [[nodiscard]] static RepositoryId of_url(std::string_view url, const std::string& base = {});
  [[nodiscard]] static RepositoryId of(const Revision& revision) { return of_url(revision.url, revision.base); }
  [[nodiscard]] static RepositoryId of_directory(std::string_view directory, const std::string& base = {});

  /// Gives the last name of a URL in lower case, which a fork or a mirror seldom changes. The URL may be malformed, as
  /// one with a variable in it is.
  [[nodiscard]] static std::string name_in(std::string_view url);

  /// An empty id is the same as no other, not even as another empty one.
  [[nodiscard]] bool is_same_as(const RepositoryId& other) const { return !empty() && text_ == other.text_; }
  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] bool is_local() const { return text_.starts_with('/'); }
  /// The text is `host/path` or an absolute path, and holds no credentials.
  [[nodiscard]] const std::string& text() const { return text_; }

  auto operator<=>(const RepositoryId&) const = default;  // NOLINT(modernize-use-nullptr)

 private:
  explicit RepositoryId(std::string text) : text_(std::move(text)) {}

  std::string text_;
};

/// Whether a word from the command line is a URL or a path, rather than the name that a PatchSet gives a repository.
[[nodiscard]] bool looks_like_url(std::string_view word);

/// Whether a word from the command line is the repository's name, or any spelling of its URL.
[[nodiscard]] bool names_repository(std::string_view word, const Revision& repository);

}  // namespace patchset::source
