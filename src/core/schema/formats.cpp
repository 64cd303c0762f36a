#include "patchset/core/schema/formats.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

#include "patchset/core/schema/type.hpp"
#include "patchset/core/yaml/scalar.hpp"

namespace patchset::schema {
namespace {

bool holds_text(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Leading zeros pass, as they do in Kubernetes.
bool is_ipv4(std::string_view text) {
  static const Pattern kAddress(R"(^(0*(25[0-5]|2[0-4]\d|1?\d?\d)\.){3}0*(25[0-5]|2[0-4]\d|1?\d?\d)$)");
  return kAddress.accepts(text);
}

bool is_ipv6(std::string_view text) {
  in6_addr address{};
  return inet_pton(AF_INET6, std::string(text).c_str(), &address) == 1;
}

bool is_ip_address(std::string_view text) { return is_ipv4(text) || is_ipv6(text); }

bool is_cidr(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return false;
  unsigned bits = 0;
  const auto [end, error] = std::from_chars(text.data() + slash + 1, text.data() + text.size(), bits);
  if (error != std::errc() || end != text.data() + text.size()) return false;
  return is_ipv4(text.substr(0, slash)) ? bits <= 32 : is_ipv6(text.substr(0, slash)) && bits <= 128;
}

/// Base64 needs its padding. Line ends are passed over.
bool is_padded_base64(std::string_view text) {
  std::size_t digits = 0;
  std::size_t padding = 0;
  for (const char c : text) {
    if (c == '\n' || c == '\r') continue;
    const bool is_digit =
        (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '+' || c == '/';
    if (c != '=' && (!is_digit || padding > 0)) return false;
    ++(is_digit ? digits : padding);
  }
  return padding <= 2 && (digits + padding) % 4 == 0;
}

struct PatternFormat {
  std::string_view name;
  std::string_view hint;
  std::string_view pattern;
};

constexpr PatternFormat kUriForm{"a URI", "write it like https://example.com/path",
                                 R"(^([A-Za-z][A-Za-z0-9+.-]*:|/|\*$))"};
constexpr PatternFormat kEmailForm{"an email address", "write it like team@example.com", ".@."};
constexpr PatternFormat kHostnameForm{"a host name", "write it like db.example.com, with no scheme or port",
                                      R"(^[^\s/:@_,]+$)"};
constexpr PatternFormat kMacForm{"a MAC address", "write it like 00:00:5e:00:53:01", "^[[:xdigit:]:.-]{12,}$"};
constexpr PatternFormat kUuidForm{"a UUID", "write it like 123e4567-e89b-42d3-a456-426614174000",
                                  "^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$"};
constexpr PatternFormat kDateForm{"a date", "write it like 2030-01-31",
                                  R"(^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$)"};
constexpr PatternFormat kTimeForm{
    "a date and time", "write it like 2030-01-31T12:00:00Z",
    R"((?i)^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(Z|[+-]\d\d:\d\d))"};
constexpr PatternFormat kDurationForm{"a duration", "write it like 90s or 1h30m", R"(^[+-]?0$|[\d.]\s*\pL)"};
constexpr PatternFormat kPercentForm{"a number or a percentage", "write it like 2, without quotes, or 25%",
                                     R"(^\d+%$)"};
constexpr PatternFormat kHttpsForm{"an https URL",
                                   "write it like https://example.com/path, with no user, query or fragment",
                                   R"((?i)^https://[^/@?#]+(/[^?#]*)?\??#?$)"};

template <const PatternFormat& form>
constexpr Format kByPattern{form.name, form.hint, [](std::string_view text) {
                              static const Pattern kPattern(form.pattern);
                              return kPattern.accepts(text);
                            }};

constexpr Format kIpv4Address{"an IPv4 address", "write it like 192.0.2.1",
                              [](std::string_view text) { return is_ip_address(text) && holds_text(text, "."); }};
constexpr Format kIpv6Address{"an IPv6 address", "write it like 2001:db8::1", is_ipv6};

std::optional<long double> scale_of(std::string_view suffix) {
  constexpr std::string_view kDecimal = "num kMGTPE";
  constexpr std::string_view kBinary = " KMGTPE";
  if (suffix.empty()) return 1;
  if (const std::size_t place = kDecimal.find(suffix[0]); suffix.size() == 1 && place != std::string_view::npos)
    return std::pow(1000.0L, static_cast<long double>(place) - 3);
  if (const std::size_t place = kBinary.find(suffix[0]); suffix.substr(1) == "i" && place != std::string_view::npos)
    return std::pow(1024.0L, static_cast<long double>(place));
  return {};
}

struct CronField {
  unsigned least;
  unsigned most;
  std::string_view names{};  ///< These name the values from `least` on.
};

constexpr std::array<CronField, 5> kCronFields{{
    {0, 59},
    {0, 23},
    {1, 31},
    {1, 12, "jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec"},
    {0, 6, "sun,mon,tue,wed,thu,fri,sat"},
}};

std::optional<unsigned> cron_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<unsigned> cron_value(std::string_view text, const CronField& field) {
  constexpr std::size_t kNameAndComma = 4;
  if (text.empty() || !is_listed(text, field.names)) return cron_number(text);
  return field.least + static_cast<unsigned>(field.names.find(text) / kNameAndComma);
}

/// Accepts `*`, `5` or `1-5`, each with an optional `/2`.
bool is_cron_range(std::string_view text, const CronField& field) {
  const std::vector<std::string_view> range_and_step = parts_of(text, '/');
  if (range_and_step.size() > 2) return false;
  if (range_and_step.size() == 2 && cron_number(range_and_step[1]).value_or(0) == 0) return false;
  const std::vector<std::string_view> ends = parts_of(range_and_step[0], '-');
  if (ends[0] == "*" || ends[0] == "?") return true;
  const std::optional<unsigned> first = cron_value(ends.front(), field);
  const std::optional<unsigned> last = cron_value(ends.back(), field);
  return ends.size() <= 2 && first && last && field.least <= *first && *first <= *last && *last <= field.most;
}

bool is_cron_schedule(std::string_view text) {
  static const Pattern kInterval(R"(^@every [+-]?(0|([\d.]+(ns|us|µs|μs|ms|s|m|h))+)$)");
  if (text.starts_with('@'))
    return is_listed(text, "@yearly,@annually,@monthly,@weekly,@daily,@midnight,@hourly") || kInterval.accepts(text);

  std::string plain(text);
  for (char& c : plain) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    if (c >= '\t' && c <= '\r') c = ' ';
  }
  std::vector<std::string_view> fields = parts_of(plain, ' ');
  std::erase(fields, "");
  if (fields.size() != kCronFields.size()) return false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    for (const std::string_view range : parts_of(fields[i], ',')) {
      if (!range.empty() && !is_cron_range(range, kCronFields.at(i))) return false;
    }
  }
  return true;
}

/// Gives the length of the variable that the text starts with, or 0. A default or a replacement may hold more
/// variables.
std::size_t variable_length(std::string_view text) {
  if (!text.starts_with("${")) return 0;
  const std::string_view name = text.substr(text.starts_with("${#") ? 3 : 2);
  if (name.empty() || (std::isalnum(static_cast<unsigned char>(name[0])) == 0 && name[0] != '_')) return 0;
  std::size_t depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("${")) ++depth;
    if (text[i] == '}' && --depth == 0) return i + 1;
  }
  return 0;
}

}  // namespace

constexpr Format kIpAddress{"an IP address", "write it like 192.0.2.1", is_ip_address};
constexpr Format kClusterIp{"an IP address or None", "write None, with a capital, for a headless Service",
                            [](std::string_view text) { return text == "None" || is_ip_address(text); }};
constexpr Format kCidr{"an address range", "write it like 192.0.2.0/24", is_cidr};
constexpr Format kBase64Text{"base64", "encode it with base64; a Secret takes plain text under stringData",
                             is_padded_base64};
constexpr Format kPercentage = kByPattern<kPercentForm>;
constexpr Format kHttpsUrl = kByPattern<kHttpsForm>;

const Format* schema_format(std::string_view keyword) {
  static constexpr auto kFormats = std::to_array<std::pair<std::string_view, const Format*>>({
      {"byte", &kBase64Text},
      {"cidr", &kCidr},
      {"date", &kByPattern<kDateForm>},
      {"date-time", &kByPattern<kTimeForm>},
      {"datetime", &kByPattern<kTimeForm>},
      {"duration", &kByPattern<kDurationForm>},
      {"email", &kByPattern<kEmailForm>},
      {"hostname", &kByPattern<kHostnameForm>},
      {"ipv4", &kIpv4Address},
      {"ipv6", &kIpv6Address},
      {"k8s-long-name", &kDnsSubdomain},
      {"k8s-short-name", &kDnsLabel},
      {"mac", &kByPattern<kMacForm>},
      {"uri", &kByPattern<kUriForm>},
      {"uuid", &kByPattern<kUuidForm>},
      {"uuid3", &kByPattern<kUuidForm>},
      {"uuid4", &kByPattern<kUuidForm>},
      {"uuid5", &kByPattern<kUuidForm>},
  });
  for (const auto& [name, format] : kFormats) {
    if (name == keyword) return format;
  }
  return nullptr;
}

bool is_placeholder(std::string_view text) {
  if (text.find_first_of("$<{([%@+_") == std::string_view::npos) return false;
  if (holds_text(text, "$(") || holds_text(text, "${") || holds_text(text, "{{")) return true;
  static const Pattern kForms(R"(\$[A-Z_][A-Z0-9_]+\b)"                       // envsubst
                              R"(|<path:|^<.*>$|<[A-Za-z][\w .-]*>)"          // argocd-vault-plugin
                              R"(|^ENC\[|^ref\+\w+://)"                       // sops, vals
                              R"(|#\{.+\}|\(\(.+\)\))"                        // Octopus, Concourse
                              R"(|__[A-Za-z]\w*__|%[A-Za-z]\w+%|@[\w.]+@)");  // sed, Maven
  return kForms.accepts(text);
}

bool asks_to_be_replaced(std::string_view text) {
  static const Pattern kWords(R"((?i)placeholder|(replace|change|patch|override|set|fix)[-_ ]?(me|this)\b)"
                              R"(|replaced|overridden|overlay|^(todo|tbd|x{3,}|__.+__|%.+%|@.+@)$)");
  static const Pattern kCapitals(R"((^|[-./:])([A-Z]{6,}|[A-Z][A-Z0-9]*(_[A-Z0-9]+)+)($|[-./:]))");
  return kWords.accepts(text) || kCapitals.accepts(text);
}

std::optional<long double> quantity_of(const yaml::Node& value) {
  if (value.is_number()) return yaml::number(value);
  if (!value.is_string()) return {};
  const std::string_view text = value.text();
  // Before macOS 26, `from_chars` reads no fraction. Of what `strtod` takes, only plain decimals are wanted.
  const std::string digits(text.substr(0, text.find_first_not_of("0123456789.eE+-")));
  char* end = nullptr;
  const double amount = std::strtod(digits.c_str(), &end);
  const std::optional<long double> scale = scale_of(text.substr(end - digits.c_str()));
  if (end == digits.c_str() || !std::isfinite(amount) || !scale) return {};
  return amount * *scale;
}

constexpr Format kCronSchedule{"a cron schedule",
                               "write five fields: minute 0-59, hour 0-23, day 1-31, month 1-12 and weekday 0-6; or a "
                               "word like @hourly. A zone goes in timeZone",
                               is_cron_schedule};

std::optional<std::string> fill_variables(std::string_view text, std::string_view value) {
  std::optional<std::string> filled;
  std::size_t copied = 0;
  const std::size_t last_brace = text.rfind('}');
  if (last_brace == std::string_view::npos) return filled;
  for (std::size_t at = text.find('$'); at < last_brace; at = text.find('$', at)) {
    if (text[at + 1] != '{') {
      at += text[at + 1] == '$' ? 2U : 1U;
      continue;
    }
    const std::size_t length = variable_length(text.substr(at));
    // Flux refuses a text with a malformed variable.
    if (length == 0) return std::nullopt;
    if (!filled) filled.emplace();
    filled->append(text.substr(copied, at - copied)).append(value);
    copied = at += length;
  }
  if (filled) filled->append(text.substr(copied));
  return filled;
}

}  // namespace patchset::schema
