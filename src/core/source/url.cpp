#include "patchset/core/source/url.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>

#include "patchset/base/diag/redact.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/source/file_tree.hpp"

namespace patchset::source {
namespace {

bool has_control_character(std::string_view text) {
  return std::any_of(text.begin(), text.end(), [](unsigned char c) { return c < 0x20 || c == 0x7F; });
}

/// Gives the length of the run of letters, digits and `others` that `text` starts with.
std::size_t word_length(std::string_view text, std::string_view others) {
  const auto belongs = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || others.find(c) != std::string_view::npos;
  };
  return std::find_if_not(text.begin(), text.end(), belongs) - text.begin();
}

std::string_view without_query(std::string_view url) { return url.substr(0, url.find_first_of("?#")); }

/// Does not quote the URL: in a malformed one we cannot tell which part is the password.
Error malformed_url(std::string_view cause, std::string hint = {}) {
  return {Code::InvalidUrl, {}, fmt::format("the URL {}", cause), std::move(hint)};
}

/// Quotes the URL only when it has no room for credentials.
Error refused_url(std::string_view url, std::string_view cause, std::string hint = {}) {
  if (url.find('@') != std::string_view::npos) {
    return malformed_url(fmt::format("is refused: {}", cause), std::move(hint));
  }
  return {Code::InvalidUrl, {}, fmt::format("the URL {} is refused: {}", without_query(url), cause), std::move(hint)};
}

void set_authority(Endpoint& endpoint, std::string_view authority) {
  const std::size_t at = authority.rfind('@');
  if (at != std::string_view::npos) endpoint.user = authority.substr(0, at);
  endpoint.host = authority.substr(at + 1);
}

void check_host_and_port(const Endpoint& endpoint) {
  if (endpoint.host.empty()) throw malformed_url("has no host");
  const std::size_t colon = endpoint.host.find(':', endpoint.host.rfind(']') + 1);
  if (colon == std::string::npos) return;
  const bool numeric = endpoint.host.find_first_not_of("0123456789", colon + 1) == std::string::npos;
  const bool cut_password = colon + 1 == endpoint.host.size() && endpoint.path.find('@') != std::string::npos;
  if (numeric && !cut_password) return;
  throw malformed_url("has a port that is not a number",
                      endpoint.is_http() ? "in a password, write / as %2F, ? as %3F and # as %23"
                                         : "write ssh://user@host/path, or user@host:path without the scheme");
}

/// ssh may hand the user and host to a shell, in a ProxyCommand.
void check_ssh_words(const Endpoint& endpoint) {
  const std::string_view first_segment = std::string_view(endpoint.path).substr(0, endpoint.path.find('/'));
  if (endpoint.user.find(':') != std::string::npos || first_segment.find('@') != std::string_view::npos) {
    throw malformed_url("holds a password, which only http(s) URLs can", "use https://, or an ssh key");
  }
  for (const std::string& word : {percent_decode(endpoint.user), percent_decode(endpoint.host)}) {
    if (word.starts_with('-') || word.starts_with("[-") || word_length(word, "._-+=@:[]") != word.size()) {
      throw refused_url(endpoint.url(), "it has an invalid user or host name");
    }
  }
}

using Query = std::multimap<std::string, std::string>;

/// A `+` stays a plus, as in `v1.0+build`.
Query parse_query(std::string_view text) {
  Query query;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find_first_of("&;", begin), text.size());
    const std::string_view pair = text.substr(begin, end - begin);
    const std::size_t equals = pair.find('=');
    if (!pair.empty()) {
      query.emplace(pair.substr(0, equals), equals < pair.size() ? percent_decode(pair.substr(equals + 1)) : "");
    }
    begin = end + 1;
  }
  return query;
}

/// Refuses every query that would fall back on the default branch by accident.
std::string ref_of(const Query& query, const std::string& shown) {
  const std::string key = query.contains("ref") ? "ref" : "version";
  if (query.count(key) > 1) throw Error(Code::InvalidUrl, {}, fmt::format("{} gives {} more than once", shown, key));
  if (const auto found = query.find(key); found != query.end()) {
    if (!found->second.empty() && !found->second.starts_with("//")) return found->second;
    throw Error(Code::InvalidUrl, {}, fmt::format("{} has an empty {}", shown, key),
                "leave it out to use the default branch");
  }
  for (const auto& [other, value] : query) {
    if (other == "timeout" || other == "submodules" || other == "depth") continue;
    // A word without a value may itself be a token.
    const std::string parameter = value.empty() ? "an unknown parameter" : "the unknown parameter " + other;
    throw Error(Code::InvalidUrl, {}, fmt::format("{} has {}", shown, parameter),
                "choose a branch, tag or commit with ?ref=; in a glob, write ? as %3F");
  }
  return {};
}

/// Gives where the repository's part of a URL's path ends, if `//`, `_git` or `.git` marks it.
std::optional<std::size_t> marked_end(std::string_view path) {
  if (const std::size_t slashes = path.find("//"); slashes != std::string_view::npos) return slashes;
  const std::string padded = fmt::format("/{}/", path);
  if (const std::size_t azure = padded.find("/_git/"); azure != std::string::npos) {
    return std::min(path.find('/', azure + 5), path.size());
  }
  if (const std::size_t suffix = padded.find(".git/"); suffix != std::string::npos) return suffix + 3;
  return std::nullopt;
}

std::size_t end_of_two_segments(std::string_view path) {
  const std::size_t first = path.find('/', 1);
  return first == std::string_view::npos ? path.size() : std::min(path.find('/', first + 1), path.size());
}

/// Spells out the forms that kustomize accepts for GitHub alone.
std::string expand_github(std::string_view text) {
  const std::string lower = lower_case(text);
  for (const std::string_view prefix : {"github.com/", "github.com:"}) {
    if (lower.starts_with(prefix)) return fmt::format("https://github.com/{}", text.substr(prefix.size()));
  }
  for (const std::string_view prefix : {"git@github.com/", "ssh://git@github.com/"}) {
    if (lower.starts_with(prefix)) return fmt::format("git@github.com:{}", text.substr(prefix.size()));
  }
  return std::string(text);
}

bool is_short_ssh_form(std::string_view text) {
  const std::size_t colon = text.find(':');
  return colon < text.find('/') && text.find('@') < colon;
}

}  // namespace

std::string Endpoint::url() const {
  const std::string authority = user.empty() ? host : user + "@" + host;
  if (!scheme.empty()) return scheme + "://" + authority + path;
  return host.empty() ? path : authority + ":" + path;
}

std::string Endpoint::anonymous_url() const { return is_http() ? scheme + "://" + host + path : url(); }

std::string Endpoint::shown_url() const {
  const std::string whole = anonymous_url();
  return redact_urls(scheme.empty() && host.empty() ? whole : without_query(whole));
}

std::string Endpoint::scrub(std::string_view text) const {
  static const RE2 query_of_url(R"((://[^\s?]*)\?[^\s'"]*)", RE2::Latin1);
  std::string clean(text);
  RE2::GlobalReplace(&clean, query_of_url, "\\1");
  clean = redact_urls(clean);
  if (is_http()) {
    // A server may repeat them outside a URL. Short words are left, or the message would be garbled.
    constexpr std::size_t kShortestPassword = 4;
    constexpr std::size_t kShortestToken = 16;
    const std::size_t colon = user.find(':');
    const std::string password = user.substr(colon + 1);
    const std::string name = user.substr(0, colon);
    for (const std::string& secret : {password, percent_decode(password)}) {
      if (secret.size() >= kShortestPassword) replace_all(clean, secret, "***");
    }
    if (name.size() >= kShortestToken) replace_all(clean, name, "***");
  }
  return printable(clean);
}

bool has_scheme(std::string_view text) {
  const std::size_t length = word_length(text, "+.-");
  return length > 0 && (text.substr(length).starts_with("://") || text.substr(length).starts_with("::"));
}

bool is_mistyped_http(std::string_view text) {
  const std::size_t length = word_length(text, "");
  const std::string scheme = lower_case(text.substr(0, length));
  const std::string_view rest = text.substr(length);
  return (scheme == "http" || scheme == "https") && !rest.starts_with("://") &&
         (rest.starts_with("//") || rest.starts_with(":/"));
}

Endpoint parse_endpoint(std::string_view url) {
  if (url.empty()) throw malformed_url("is empty");
  if (has_control_character(url)) throw malformed_url("holds a line break or another control character");
  if (url.starts_with('-')) throw refused_url(url, "it begins with -, so it could be read as an option");
  if (is_mistyped_http(url)) throw refused_url(url, "its scheme is not followed by ://");
  Endpoint endpoint;
  const std::size_t colon = url.find(':');
  if (has_scheme(url)) {
    endpoint.scheme = lower_case(url.substr(0, colon));
    constexpr std::array<std::string_view, 7> kSchemes{"https", "http", "ssh", "file", "git", "git+ssh", "ssh+git"};
    const bool helper = url[colon + 1] == ':';
    if (helper || std::find(kSchemes.begin(), kSchemes.end(), endpoint.scheme) == kSchemes.end()) {
      const std::string cause = endpoint.scheme + (helper ? ":: would run a helper command" : ":// is not supported");
      throw refused_url(url, cause, "use https://, http://, ssh://, user@host:path, git:// or file://");
    }
    const std::string_view rest = url.substr(colon + 3);
    const std::size_t end = std::min(rest.find_first_of(endpoint.is_http() ? "/?#" : "/"), rest.size());
    set_authority(endpoint, rest.substr(0, end));
    endpoint.path = rest.substr(end);
    if (endpoint.scheme == "file") return endpoint;
    check_host_and_port(endpoint);
  } else if (colon < url.find('/')) {
    // Without its empty user, `@helper::x` would name a helper command.
    if (url.starts_with('@')) throw malformed_url("has an empty user name");
    const std::size_t bracket = url.find("]:");
    const std::size_t end = url.find('[') < colon && bracket != std::string_view::npos ? bracket + 1 : colon;
    set_authority(endpoint, url.substr(0, end));
    endpoint.path = url.substr(end + 1);
    if (endpoint.host.empty()) throw malformed_url("has no host");
  } else {
    return {.path = std::string(url)};
  }
  if (endpoint.is_http()) {
    // git takes the first @ for the end of the password, and would show the rest.
    replace_all(endpoint.user, "@", "%40");
    replace_all(endpoint.user, " ", "%20");
  } else {
    check_ssh_words(endpoint);
  }
  return endpoint;
}

void check_ref(std::string_view ref) {
  if (ref.starts_with('-')) {
    throw Error(Code::InvalidUrl, {},
                fmt::format("ref {} begins with -, so it could be read as an option", printable(ref)));
  }
  const auto holds = [&](std::string_view part) { return ref.find(part) != std::string_view::npos; };
  if (has_control_character(ref) || ref.find_first_of(" ~^:?*[\\") != std::string_view::npos || holds("..") ||
      holds("@{") || holds("//") || holds("/.") || ref.find_first_of("+/.") == 0 || ref.ends_with('/') ||
      ref.ends_with('.') || ref.ends_with(".lock")) {
    throw Error(Code::InvalidUrl, {}, fmt::format("ref {} is not a valid name", printable(ref)),
                "give a branch, a tag or a full commit id");
  }
}

bool is_hexadecimal(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](unsigned char c) { return std::isxdigit(c) != 0; });
}

std::optional<std::string> as_commit_id(std::string_view text) {
  if ((text.size() != 40 && text.size() != 64) || !is_hexadecimal(text)) return std::nullopt;
  return lower_case(text);
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view digits = text.substr(i + 1, 2);
    if (text[i] == '%' && digits.size() == 2 && is_hexadecimal(digits)) {
      decoded += static_cast<char>(std::stoi(std::string(digits), nullptr, 16));
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

Address split_address(std::string_view text) {
  const bool prefixed = lower_case(text.substr(0, 5)) == "git::";
  if (prefixed) text.remove_prefix(5);
  const std::string url = expand_github(text);
  const bool surely_git = prefixed || url != text;
  if (!surely_git && !has_scheme(url) && !is_mistyped_http(url) && !is_short_ssh_form(url)) return {.path = url};

  Endpoint endpoint = parse_endpoint(url);
  Address download{.kind = Address::Kind::Download, .url = endpoint.url()};
  const std::string shown = endpoint.shown_url();
  const std::size_t fragment = endpoint.is_http() ? endpoint.path.find('#') : std::string::npos;
  endpoint.path = endpoint.path.substr(0, fragment);
  const std::size_t mark = std::min(endpoint.path.find('?'), endpoint.path.size());
  const Query query = parse_query(std::string_view(endpoint.path).substr(std::min(mark + 1, endpoint.path.size())));
  endpoint.path.resize(mark);

  std::optional<std::size_t> end = marked_end(endpoint.path);
  const bool github = lower_case(endpoint.host) == "github.com";
  if (endpoint.is_http() && !surely_git && !end) {
    const auto ref = query.find("ref");
    const auto holds_path = [](std::string_view value) {
      return !has_scheme(value) && value.find("//") != std::string_view::npos;
    };
    if (ref == query.end() || !(github || holds_path(ref->second))) return download;
  }
  if (fragment != std::string::npos) {
    throw Error(Code::InvalidUrl, {}, fmt::format("{} is a git URL, in which # has no meaning", shown),
                "choose a branch, tag or commit with ?ref=; in a name, write # as %23");
  }
  if (github && endpoint.is_http()) endpoint.scheme = "https";

  // No ref can hold `//`, so in `repo?ref=v1//dir` the rest is the path.
  std::string ref = ref_of(query, shown);
  if (const std::size_t slashes = ref.find("//");
      slashes != std::string::npos && end.value_or(mark) == endpoint.path.size()) {
    end = endpoint.path.size();
    endpoint.path += ref.substr(slashes);
    ref.resize(slashes);
  }
  try {
    check_ref(ref);
  } catch (const Error& error) {
    throw Error(Code::InvalidUrl, {}, fmt::format("{}: {}", shown, error.what()), error.diagnostic().hint);
  }

  const bool on_disk = endpoint.scheme == "file" || endpoint.host.empty();
  if (!end) end = on_disk ? endpoint.path.size() : end_of_two_segments(endpoint.path);
  const std::size_t begin = std::min(endpoint.path.find_first_not_of('/', *end), endpoint.path.size());
  const std::optional<std::string> path = normalise(percent_decode(endpoint.path.substr(begin)));
  if (!path) throw Error(Code::OutsideRoot, {}, fmt::format("the path in {} leaves the repository", shown));
  endpoint.path.resize(*end);
  return {.kind = Address::Kind::Git, .url = endpoint.url(), .path = *path, .ref = ref};
}

}  // namespace patchset::source
