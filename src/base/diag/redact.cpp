#include "patchset/base/diag/redact.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace patchset {
namespace {

bool occurs_in(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), pattern);
}

bool has_data_field(std::string_view text) {
  static const RE2 data(R"((?:^|\W|\\n)(?:data|stringData)\\?["']?\s*:)", RE2::Latin1);
  return occurs_in(text, data);
}

void remove_users(std::string& text) {
  // `slashed` lets a password hold an unescaped slash, but does not take `host:8080/a@b` for one.
  static const RE2 slashed(R"((://)[^\s/@:\[]*:[0-9]*[^\s/0-9@][^\s@]*@)", RE2::Latin1);
  static const RE2 any_password(R"((//)[^\s/:]*:[^\s/]*@)", RE2::Latin1);
  static const RE2 token_as_user(R"((?i)((?:https?|ftps?)://)[^\s/]*@)", RE2::Latin1);
  for (const RE2* userinfo : {&any_password, &token_as_user, &slashed}) RE2::GlobalReplace(&text, *userinfo, "\\1");
}

/// A parameter keeps its name, unless it may be a bare token that ends in base64's padding.
std::string masked_parameter(std::string_view parameter) {
  if (parameter.empty() || parameter.starts_with("ref=") || parameter.starts_with("version="))
    return std::string(parameter);
  const std::size_t equals = parameter.find('=');
  const bool has_value = parameter.find_first_not_of('=', equals) != std::string_view::npos;
  return std::string(parameter.substr(0, has_value ? equals + 1 : 0)).append(kMask);
}

std::string masked_query(std::string_view query) {
  std::string masked;
  for (std::size_t begin = 0; begin <= query.size();) {
    const std::size_t end = std::min(query.find_first_of("&;", begin), query.size());
    masked.append(masked_parameter(query.substr(begin, end - begin))).append(query.substr(end, 1));
    begin = end + 1;
  }
  return masked;
}

/// A query is often a credential, under any name.
std::string with_masked_queries(std::string_view text) {
  // A `?` beside a bracket belongs to a pattern, and the punctuation that ends a query to the text around it.
  static const RE2 url_query(
      R"((?i)(?::\\?/\\?/|https?:?/|github\.com[/:]|\w@[\w.-]+:)[^\s?]*[^\s?()\]]\?([^\s"]*[^\s"',:;)\]}]))",
      RE2::Latin1);
  std::string result;
  re2::StringPiece rest(text.data(), text.size());
  const char* copied = text.data();
  for (re2::StringPiece query; RE2::FindAndConsume(&rest, url_query, &query); copied = rest.data())
    result.append(copied, query.data()).append(masked_query({query.data(), query.size()}));
  return result.append(copied, text.data() + text.size());
}

}  // namespace

std::string redact_urls(std::string_view text) {
  std::string result(text);
  if (result.find('@') != std::string::npos) remove_users(result);
  if (result.find_first_of("?&") == std::string::npos) return result;
  // This also finds the rest of a URL that was folded over two lines.
  static const RE2 token(
      R"((?i)([?&][\w-]*(?:token|key|secret|password|sig|signature|credential|auth|jwt|code|pass|pwd)=)[^\s&#"']+)",
      RE2::Latin1);
  result = with_masked_queries(result);
  RE2::GlobalReplace(&result, token, "\\1***");
  return result;
}

bool may_hold_secret(std::string_view text) {
  static const RE2 secret(R"((?i)kind\W+Secret|[&!]\S*\s+["']?Secret|stringData|secretGenerator)", RE2::Latin1);
  static const RE2 path_to_data(
      R"((?i)["'\s]/data\b|(?:path|from)\W+data\b|\b(?:path|from|at)["']?\s*:\s*["']?[/$]\S*/data\b)", RE2::Latin1);
  return occurs_in(text, secret) || occurs_in(text, path_to_data) ||
         (has_data_field(text) && text.find("ConfigMap") == std::string_view::npos);
}

bool spells_out_secret(std::string_view text) {
  constexpr std::string_view kShortest = "kind:Secret";
  if (text.size() < kShortest.size() || text.find("Secret") == std::string_view::npos) return false;
  static const RE2 kind(R"(kind\\?["']?\s*:\s*\\?["']?Secret(?:List)?\b)", RE2::Latin1);
  return occurs_in(text, kind) && has_data_field(text);
}

}  // namespace patchset
