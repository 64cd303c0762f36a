#include "patchset/core/yaml/spell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/core/yaml/scalar.hpp"

namespace patchset::yaml {
namespace {

bool is_printable(std::string_view text, bool tabs_and_breaks) {
  for (std::size_t i = 0; i < text.size();) {
    const bool is_in_ascii = static_cast<unsigned char>(text[i]) < 0x80;
    const char32_t c = is_in_ascii ? static_cast<char32_t>(text[i++]) : next_character(text, i);
    if (!stands_for_itself(c) && !(tabs_and_breaks && (c == '\n' || c == '\t'))) return false;
  }
  return true;
}

/// Tells whether the text, unquoted, would be read as one scalar, of whatever type.
bool fits_plain(std::string_view text, bool in_flow) {
  if (text.empty() || text.substr(0, 1).find_first_of(" ,[]{}#&*!|>'\"%@`?:") == 0) return false;
  if (text == "-" || text.starts_with("- ") || text.starts_with("---") || text.starts_with("...")) return false;
  if (text.ends_with(' ') || text.ends_with(':') || text.find(": ") != std::string_view::npos ||
      text.find(" #") != std::string_view::npos)
    return false;
  return !in_flow || text.find_first_of(",[]{}:?") == std::string_view::npos;
}

/// A bare `yes` of the resource's own is a boolean to kubectl, and quotes would change that.
bool may_stay_bare(const Node& string, const Layout& layout) {
  const std::string_view text = string.text();
  return !needs_quotes(text) || (layout.own.has_bare(string) && resolve_plain(text) == Kind::String && text != "<<");
}

/// Most keys are such: only letters, and too many of them for a word that YAML gives a meaning.
bool is_long_word(std::string_view text) {
  const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
  return text.size() > std::string_view("false").size() && std::all_of(text.begin(), text.end(), is_letter);
}

std::string spell_string(const Node& node, const Layout& layout, bool in_flow) {
  const std::string_view text = node.text();
  const Style style = node.has(kJson) ? Style::Plain : node.style;
  if (style == Style::Plain && is_long_word(text)) return std::string(text);
  if (style == Style::DoubleQuoted || !is_printable(text, false)) return quoted(text);
  if (style != Style::SingleQuoted)
    return may_stay_bare(node, layout) && fits_plain(text, in_flow) ? std::string(text) : quoted(text);
  std::string out = "'";
  for (const char c : text) out.append(c == '\'' ? 2 : 1, c);
  return out + "'";
}

std::string spell_json_scalar(const Node& node) {
  if (node.is_string()) return quoted(node.text());
  std::string text = node.has(kJson) && node.is_set() ? std::string(node.text()) : canonical(node);
  if (text.starts_with('.') || text.starts_with("-.")) {
    throw Error(Code::CannotRender, node.where(), fmt::format("JSON has no way to write the number {}", text),
                "quote it");
  }
  return text;
}

}  // namespace

bool stands_for_itself(char32_t c) {
  if (c < 0xA0) return c >= ' ' && c < 0x7F;
  return c != 0x2028 && c != 0x2029 && c != 0xFEFF && c != 0xFFFE && c != 0xFFFF && c != kInvalidCharacter;
}

std::string quoted(std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\n\t\r";
  constexpr std::string_view kEscapes = "\"\\ntr";
  std::string out = "\"";
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t start = i;
    const char32_t c = next_character(text, i);
    if (const std::size_t escape = kEscaped.find(text[start]); escape != std::string_view::npos) {
      out.append(1, '\\').append(1, kEscapes[escape]);
    } else if (stands_for_itself(c)) {
      out += text.substr(start, i - start);
    } else {
      out += fmt::format("\\u{:04x}", c == kInvalidCharacter ? 0xFFFDU : static_cast<unsigned>(c));
    }
  }
  return out + "\"";
}

bool fits_literal(std::string_view text) {
  return text.find('\n') != std::string_view::npos && text.substr(0, 1).find_first_of(" \t\n") != 0 &&
         !text.ends_with("\n\n") && is_printable(text, true);
}

std::string spell(const Node& node, const Layout& layout, bool in_flow) {
  if (node.is_collection()) {
    std::string out = node.is_map() ? "{" : "[";
    const auto separate = [&] { out += out.size() == 1 ? "" : layout.tight ? "," : ", "; };
    for (const Node& item : node.items()) {
      separate();
      out += spell(item, layout, true);
    }
    for (const auto& [key, value] : node.entries()) {
      separate();
      out += spell_key(key, layout, true) + (layout.tight ? "" : " ") + spell(value, layout, true);
    }
    return out + (node.is_map() ? "}" : "]");
  }
  if (layout.json) return spell_json_scalar(node);
  if (node.kind == Kind::Bool && resolve_plain(node.text()) != Kind::Bool) return canonical(node);
  if (!node.is_string()) return node.is_set() ? std::string(node.text()) : "null";
  if (!node.has(kBinary)) return spell_string(node, layout, in_flow);
  return "!!binary " + (node.size > 0 ? encode_binary(node.text()) : quoted(""));
}

std::string canonical_json(const Node& node) {
  if (!node.is_collection()) return node.is_string() ? quoted(node.text()) : canonical(node);
  std::vector<std::string> parts;
  for (const Node& item : node.items()) parts.push_back(canonical_json(item));
  for (const auto& [key, value] : node.entries()) parts.push_back(canonical_json(key) + ":" + canonical_json(value));
  if (node.is_map()) std::sort(parts.begin(), parts.end());
  std::string out = node.is_map() ? "{" : "[";
  for (const std::string& part : parts) out.append(out.size() == 1 ? "" : ",").append(part);
  return out + (node.is_map() ? "}" : "]");
}

std::string spell_key(const Node& key, const Layout& layout, bool in_flow) {
  // YAML readers look only 1024 characters ahead for the colon.
  constexpr std::size_t kLongestSimpleKey = 1000;
  const bool stays_bare = key.has(kConverted) && !layout.json && layout.own.has_bare(key);
  std::string text = stays_bare ? std::string(key.text()) : spell(key, layout, in_flow);
  if (text.size() > kLongestSimpleKey && !layout.json) text.insert(0, "? ");
  text += ':';
  return text;
}

std::string spell_indented_json(const Node& node, const Layout& layout, const std::string& indent) {
  if (!node.is_collection() || node.size == 0) return spell(node, layout, true);
  const std::string inner = indent + std::string(layout.json_indent);
  std::string out = node.is_map() ? "{" : "[";
  const auto open_line = [&] { out.append(out.size() == 1 ? "" : ",").append(layout.line_break).append(inner); };
  for (const Node& item : node.items()) {
    open_line();
    out += spell_indented_json(item, layout, inner);
  }
  for (const auto& [key, value] : node.entries()) {
    open_line();
    out += spell_key(key, layout, true) + " " + spell_indented_json(value, layout, inner);
  }
  return out.append(layout.line_break).append(indent).append(node.is_map() ? "}" : "]");
}

}  // namespace patchset::yaml
