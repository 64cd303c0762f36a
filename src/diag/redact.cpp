#include "patchset/diag/redact.hpp"

#include <re2/re2.h>

namespace patchset {

std::string redact_urls(std::string_view text) {
  std::string result(text);
  if (text.find("//") == std::string_view::npos) return result;
  // `slashed` lets a password hold an unescaped slash, but does not take `host:8080/a@b` for one.
  static const RE2 slashed(R"((://)[^\s/@:\[]*:[0-9]*[^\s/0-9@][^\s@]*@)", RE2::Latin1);
  static const RE2 any_password(R"((//)[^\s/:]*:[^\s/]*@)", RE2::Latin1);
  static const RE2 token_as_user(R"((?i)((?:https?|ftps?)://)[^\s/]*@)", RE2::Latin1);
  static const RE2 query(
      R"((?i)([?&][\w-]*(?:token|key|secret|password|sig|signature|credential|auth|jwt|code|pass|pwd)=)[^\s&#"']+)",
      RE2::Latin1);
  for (const RE2* userinfo : {&any_password, &token_as_user, &slashed}) RE2::GlobalReplace(&result, *userinfo, "\\1");
  RE2::GlobalReplace(&result, query, "\\1***");
  return result;
}

bool may_hold_secret(std::string_view text) {
  static const RE2 secret(R"((?i)kind\W+Secret|stringData|["'\s]/data\b|(?:path|from)\W+data\b)", RE2::Latin1);
  static const RE2 data(R"((?:^|\W|\\n)data\\?["']?\s*:)", RE2::Latin1);
  const re2::StringPiece piece(text.data(), text.size());
  return RE2::PartialMatch(piece, secret) ||
         (RE2::PartialMatch(piece, data) && text.find("ConfigMap") == std::string_view::npos);
}

}  // namespace patchset
