#include "patchset/core/yaml/scalar.hpp"

#include <fmt/core.h>
#include <yaml-cpp/binary.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <vector>

#include "patchset/base/text/unicode.hpp"
#include "patchset/core/yaml/lines.hpp"

namespace patchset::yaml {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return same_text(word, text); });
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool may_start_number(char c) { return is_digit(c) || c == '-' || c == '+' || c == '.'; }

/// Steps over one character of `choices`, if there is one.
bool take(std::string_view& text, std::string_view choices) {
  if (text.empty() || choices.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

std::size_t take_digits(std::string_view& text) {
  const std::size_t count = std::find_if_not(text.begin(), text.end(), is_digit) - text.begin();
  text.remove_prefix(count);
  return count;
}

std::string without_underscores(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

struct Integer {
  bool shaped = false;  ///< It is written like an integer, whether or not it fits.
  bool fits = false;
  bool negative = false;
  std::uint64_t magnitude = 0;
};

Integer read_integer(std::string_view text) {
  Integer integer{.negative = text.starts_with('-')};
  take(text, "+-");
  int base = 10;
  if (text.size() > 1 && take(text, "0")) {
    base = take(text, "xX") ? 16 : take(text, "bB") ? 2 : 8;
    if (base == 8) take(text, "oO");
  }
  const auto [stop, fault] = std::from_chars(text.data(), text.data() + text.size(), integer.magnitude, base);
  integer.shaped = !text.empty() && stop == text.data() + text.size();
  integer.fits = integer.shaped && fault == std::errc() && (!integer.negative || integer.magnitude <= 1ULL << 63U);
  return integer;
}

bool is_float_shaped(std::string_view text) {
  take(text, "+-");
  std::size_t digits = take_digits(text);
  if (take(text, ".")) digits += take_digits(text);
  if (take(text, "eE")) {
    take(text, "+-");
    if (take_digits(text) == 0) return false;
  }
  return digits > 0 && text.empty();
}

bool is_infinity(std::string_view text) {
  take(text, "+-");
  return is_one_of(text, {".inf", ".Inf", ".INF"});
}

bool is_not_a_number(std::string_view text) { return is_one_of(text, {".nan", ".NaN", ".NAN"}); }

bool is_sexagesimal(std::string_view text) {
  take(text, "+-");
  if (take_digits(text) == 0 || !text.starts_with(':')) return false;
  while (take(text, ":")) {
    const bool low = !text.empty() && text.front() <= '5';
    const std::size_t digits = take_digits(text);
    if (digits != 1 && (digits != 2 || !low)) return false;
  }
  if (take(text, ".")) take_digits(text);
  return text.empty();
}

bool is_timestamp(std::string_view text) {
  const auto part = [&](std::string_view separator) {
    if (!take(text, separator)) return false;
    const std::size_t digits = take_digits(text);
    return digits == 1 || digits == 2;
  };
  if (take_digits(text) != 4 || !part("-") || !part("-")) return false;
  if (text.empty()) return true;
  while (text.starts_with("  ")) text.remove_prefix(1);
  return part("Tt \t") && part(":") && part(":") &&
         text.find_first_not_of("0123456789.:+-Z \t") == std::string_view::npos;
}

[[gnu::flatten, gnu::noinline]] Kind resolve_word(std::string_view text) {
  if (is_one_of(text, {"~", "null", "Null", "NULL"})) return Kind::Null;
  return is_one_of(text, {"true", "false", "True", "False", "TRUE", "FALSE"}) ? Kind::Bool : Kind::String;
}

[[gnu::noinline]] Kind resolve_number(std::string_view text) {
  constexpr std::size_t kDigitsThatFit = 18;
  if (text.size() <= kDigitsThatFit && text.front() != '0' && std::ranges::all_of(text, is_digit)) return Kind::Int;
  if (text.starts_with("._")) return Kind::String;
  if (is_infinity(text) || is_not_a_number(text)) return Kind::Float;
  const std::string digits = without_underscores(text);
  if (read_integer(digits).fits) return Kind::Int;
  // Go takes what overflows, such as the commit id 1234e567, for a string.
  return is_float_shaped(digits) && std::isfinite(std::strtod(digits.c_str(), nullptr)) ? Kind::Float : Kind::String;
}

}  // namespace

Kind resolve_plain(std::string_view text) {
  if (text.empty()) return Kind::Null;
  if (may_start_number(text.front())) return resolve_number(text);
  const char initial = static_cast<char>(text.front() | ' ');
  const bool may_be_word = text.size() <= 5 && (initial == '~' || initial == 'n' || initial == 't' || initial == 'f');
  return may_be_word ? resolve_word(text) : Kind::String;
}

bool needs_quotes(std::string_view text) {
  if (resolve_plain(text) != Kind::String) return true;
  if (!may_start_number(text.front())) return yaml11_boolean(text).has_value() || text == "<<" || text == "=";
  const std::string digits = without_underscores(text);
  return read_integer(digits).shaped || is_float_shaped(digits) || is_sexagesimal(digits) || is_timestamp(text);
}

std::optional<bool> yaml11_boolean(std::string_view text) {
  if (text.size() > std::string_view("false").size() || text.substr(0, 1).find_first_of("yYnNoOtTfF") != 0)
    return std::nullopt;
  if (is_one_of(text, {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"})) return true;
  if (is_one_of(text, {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"})) return false;
  return std::nullopt;
}

std::string converted_key(std::string_view text) {
  if (const std::optional<bool> truth = yaml11_boolean(text)) return *truth ? "true" : "false";
  const Node value{.data = text.data(), .size = static_cast<std::uint32_t>(text.size()), .kind = resolve_plain(text)};
  if (!value.is_number()) return std::string(text);
  const auto single = static_cast<float>(number(value));
  if (value.kind == Kind::Int || std::isnan(single)) return canonical(value);
  if (std::isinf(single)) return single < 0 ? "-.inf" : ".inf";
  // This is Go's shortest form of a 32-bit float, which has an exponent outside this range.
  const bool in_full = single == 0 || (std::fabs(single) >= 1e-4F && std::fabs(single) < 1e6F);
  std::array<char, 32> digits{};
  const auto format = in_full ? std::chars_format::fixed : std::chars_format::scientific;
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), single, format).ptr};
}

long double number(const Node& node) {
  const std::string digits = without_underscores(node.text());
  if (const Integer integer = read_integer(digits); integer.fits) {
    return (integer.negative ? -1.0L : 1.0L) * static_cast<long double>(integer.magnitude);
  }
  if (is_infinity(digits)) return digits.front() == '-' ? -HUGE_VALL : HUGE_VALL;
  return is_not_a_number(digits) ? std::nanl("") : std::strtod(digits.c_str(), nullptr);
}

std::string canonical(const Node& scalar) {
  if (!scalar.is_set()) return "null";
  if (scalar.kind == Kind::Bool) return yaml11_boolean(scalar.text()).value_or(false) ? "true" : "false";
  if (!scalar.is_number()) return std::string(scalar.text());
  const long double value = number(scalar);
  if (std::isnan(value)) return ".nan";
  if (std::isinf(value)) return value < 0 ? "-.inf" : ".inf";
  if (value == std::floor(value) && std::fabs(value) < 0x1p64L) {
    return (value < 0 ? "-" : "") + std::to_string(static_cast<std::uint64_t>(std::fabs(value)));
  }
  return fmt::format("{}", static_cast<double>(value));
}

std::optional<std::string> decode_binary(std::string_view base64) {
  std::string digits(base64);
  std::erase_if(digits, is_break);
  const std::size_t padding = digits.ends_with("==") ? 2 : digits.ends_with('=') ? 1 : 0;
  if (digits.size() % 4 != 0 || digits.find_first_of("= \t\v\f") < digits.size() - padding) return std::nullopt;
  if (!is_ascii(digits)) return std::nullopt;
  const std::vector<unsigned char> bytes = YAML::DecodeBase64(digits);
  if (bytes.size() != digits.size() / 4 * 3 - padding) return std::nullopt;
  return std::string(bytes.begin(), bytes.end());
}

std::string encode_binary(std::string_view bytes) {
  return YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace patchset::yaml
