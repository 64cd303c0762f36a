#include "patchset/core/source/revision.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "patchset/base/text/unicode.hpp"
#include "patchset/core/source/cache.hpp"
#include "patchset/core/source/url.hpp"

namespace patchset::source {
namespace {

std::string without_git_suffix(std::string path) {
  while (path.ends_with('/')) path.pop_back();
  if (path.ends_with(".git")) path.resize(path.size() - std::string_view(".git").size());
  while (path.ends_with('/')) path.pop_back();
  return path;
}

std::string real_directory(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  const std::filesystem::path real = std::filesystem::weakly_canonical(absolute, error);
  std::string text = error ? absolute.lexically_normal() : real;
  while (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return text;
}

/// Where both `lib` and `lib.git` exist they are two repositories. Otherwise either name stands for the one there is.
std::string local_repository(const std::filesystem::path& path) {
  std::string written = real_directory(path);
  const std::string stem = without_git_suffix(written);
  std::error_code missing;
  if (!written.ends_with("/.git") && std::filesystem::exists(written, missing)) return written;
  return real_directory(std::filesystem::exists(stem, missing) ? stem : stem + ".git");
}

std::string host_without_default_port(const Endpoint& endpoint) {
  std::string host = lower_case(endpoint.host);
  const std::string_view port = endpoint.scheme == "https"  ? ":443"
                                : endpoint.scheme == "http" ? ":80"
                                : endpoint.scheme == "git"  ? ":9418"
                                                            : ":22";
  if (host.ends_with(port)) host.resize(host.size() - port.size());
  if (host.ends_with(':')) host.pop_back();
  return host;
}

bool ignores_case_of_paths(std::string_view host) {
  return host == "github.com" || host == "gitlab.com" || host == "bitbucket.org";
}

/// Gives "" if the URL is too malformed to tell which part of it is secret.
std::string shown_repository_url(const Revision& revision) {
  try {
    return parse_endpoint(revision.url).shown_url();
  } catch (const Error&) {
    return {};
  }
}

Endpoint repository_endpoint(const Revision& revision) {
  Endpoint endpoint = parse_endpoint(revision.url);
  if (endpoint.scheme.empty() && endpoint.host.empty())
    endpoint.path = real_directory(std::filesystem::path(revision.base) / endpoint.path);
  while (endpoint.path.size() > 1 && endpoint.path.ends_with('/')) endpoint.path.pop_back();
  return endpoint;
}

}  // namespace

RepositoryId RepositoryId::of_url(std::string_view url, const std::string& base) {
  Endpoint endpoint;
  if (url.empty() || !Diagnostics().attempt([&] { endpoint = parse_endpoint(url); })) return {};
  std::string path = endpoint.is_http() ? endpoint.path.substr(0, endpoint.path.find_first_of("?#")) : endpoint.path;
  if (!endpoint.scheme.empty()) path = percent_decode(path);
  if (endpoint.scheme == "file" || endpoint.host.empty())
    return RepositoryId(local_repository(std::filesystem::path(base) / path));
  const std::string host = host_without_default_port(endpoint);
  path = without_git_suffix(std::filesystem::path("/" + path).lexically_normal());
  return RepositoryId(host + (ignores_case_of_paths(host) ? lower_case(path) : path));
}

RepositoryId RepositoryId::of_directory(std::string_view directory, const std::string& base) {
  return directory.empty() ? RepositoryId() : RepositoryId(real_directory(std::filesystem::path(base) / directory));
}

std::string RepositoryId::name_in(std::string_view url) {
  const std::string path = without_git_suffix(std::string(url));
  return lower_case(path.substr(path.find_last_of("/: \t\n") + 1));
}

bool looks_like_url(std::string_view word) { return word.find_first_of(":/") != std::string_view::npos; }

bool names_repository(std::string_view word, const Revision& repository) {
  if (word.empty()) return false;
  if (word == repository.name) return true;
  return looks_like_url(word) && RepositoryId::of_url(word).is_same_as(RepositoryId::of(repository));
}

std::string GitRequest::commit_entry(std::string_view id) const {
  return fmt::format("{}-{}.commit", name_for(endpoint.anonymous_url()), id);
}

std::string GitRequest::ref_entry() const {
  return fmt::format("{}-{}.ref", name_for(endpoint.anonymous_url()), name_for(ref));
}

std::string GitRequest::tags_entry() const { return name_for(endpoint.anonymous_url()) + ".tags"; }

GitRequest check_revision(const Revision& revision) {
  GitRequest request{.endpoint = repository_endpoint(revision),
                     .ref = revision.ref.empty() ? "HEAD" : revision.ref,
                     .label = revision.name.empty() ? shown_repository_url(revision) : revision.name};
  check_ref(request.ref);
  request.pin = as_commit_id(revision.pin.empty() ? request.ref : revision.pin).value_or("");
  if (request.pin.empty() && !revision.pin.empty()) {
    throw Error(Code::InvalidUrl, {}, fmt::format("the pin {} is not a full commit id", printable(revision.pin)),
                "remove it, and let `patchset update` write it");
  }
  return request;
}

std::string describe(const Revision& revision) {
  const std::string url = shown_repository_url(revision);
  if (revision.name.empty()) return url.empty() ? "repository" : "repository " + url;
  return url.empty() ? "repository " + revision.name : fmt::format("repository {} ({})", revision.name, url);
}

}  // namespace patchset::source
