#include "patchset/core/schema/parameter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler.hpp"
#include "patchset/base/text/suggest.hpp"
#include "patchset/core/schema/parameter_keywords.hpp"
#include "patchset/core/schema/walk.hpp"

namespace patchset::schema {
namespace {

using yaml::Node;

void check_pattern(const Node& text) {
  const Pattern pattern(text.text());
  if (pattern.error().empty()) return;
  throw Error(Code::InvalidSchema, text.where(), fmt::format("invalid pattern: {}", pattern.error()),
              looks_around(text.text())
                  ? "RE2 cannot look ahead or behind: write a pattern for what is allowed, or list it in `enum`"
                  : "write it in RE2's syntax, with a backslash before punctuation that is meant literally");
}

void check_declaration(const Node& declaration) {
  for (const auto& [key, value] : declaration.entries()) {
    const std::string_view keyword = key.text();
    if (std::ranges::find(kParameterKeywords, keyword) == kParameterKeywords.end()) {
      throw Error(Code::InvalidSchema, key.where(), fmt::format("a parameter has no keyword {}", keyword),
                  suggest(keyword, kParameterKeywords, "the keywords are"));
    }
    if (keyword == "pattern") check_pattern(value);
    if (keyword == "items" || keyword == "additionalProperties") check_declaration(value);
    if (keyword == "allOf") std::ranges::for_each(value.items(), check_declaration);
    if (keyword == "properties") std::ranges::for_each(value.entries(), check_declaration, &yaml::MapEntry::value);
  }
}

}  // namespace

Parameter::Parameter(const Node& declaration) {
  if (declaration.is_set() && !declaration.is_map()) {
    throw Error(Code::InvalidSchema, declaration.where(),
                fmt::format("a parameter is declared by a map, not {}", describe(declaration.kind)),
                "write it like {type: string, default: info}");
  }
  check_declaration(declaration);
  auto store = std::make_shared<TypeStore>();
  type_ = Compiler(*store, Dialect::OpenApi, {}).value_type(declaration);
  store_ = std::move(store);
}

std::vector<Diagnostic> Parameter::check(std::string_view name, const Node& value) const {
  return validate_argument(*type_, name, value);
}

}  // namespace patchset::schema
