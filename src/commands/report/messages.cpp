#include "patchset/commands/report/messages.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "patchset/base/diag/fold.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/os/process.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/base/text/words.hpp"

namespace patchset::commands {
namespace {

std::string as_text(const Diagnostic& diagnostic, const std::string& others, const os::Palette& paint) {
  const Location& where = diagnostic.where;
  const Severity severity = diagnostic.severity;
  const os::Colour colour = severity == Severity::Error     ? os::Colour::Red
                            : severity == Severity::Warning ? os::Colour::Yellow
                                                            : os::Colour::Cyan;
  std::string text = fmt::format(
      "{} {} {}{}\n", paint(os::Colour::Bold, printable(where.file.empty() ? "patchset" : to_string(where)) + ":"),
      paint(colour, std::string(to_string(severity)) + ":"), printable(message_with_resource(diagnostic)), others);
  if (severity != Severity::Info && where.excerpt.find_first_not_of(" \t") != std::string::npos) {
    text +=
        fmt::format("{} {}\n{} {}{}\n",
                    paint(os::Colour::Dim, fmt::format("{:>5} |", where.line != 0 ? std::to_string(where.line) : "")),
                    printable(where.excerpt), paint(os::Colour::Dim, "      |"), std::string(where.caret - 1, ' '),
                    paint(colour, "^"));
  }
  return diagnostic.hint.empty()
             ? text
             : text + fmt::format("  {} {}\n", paint(os::Colour::Cyan, "hint:"), printable(diagnostic.hint));
}

/// Gives the checkout that the pull request is for: the workflow's workspace if that is one, or else the one around us.
std::filesystem::path annotated_checkout() {
  std::error_code missing;
  const std::filesystem::path workspace = os::variable("GITHUB_WORKSPACE");
  if (!workspace.empty() && std::filesystem::exists(workspace / ".git", missing))
    return std::filesystem::canonical(workspace, missing);
  return os::checkout_around(std::filesystem::current_path(missing));
}

/// GitHub finds a file by its path from the top of the checkout. For a file of another checkout this is empty, since
/// its path could be that of an unrelated file. Any other name stays as it is.
std::string path_in_checkout(const std::string& name) {
  std::error_code missing;
  const std::filesystem::path file = std::filesystem::canonical(name, missing);
  const std::filesystem::path top = os::checkout_around(file.parent_path());
  if (top.empty()) return name;
  return top == annotated_checkout() ? file.lexically_relative(top) : "";
}

std::string github_escape(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : printable(text)) {
    out += special.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", static_cast<int>(c));
  }
  return out;
}

std::string as_github(const Diagnostic& diagnostic, const std::string& others) {
  const Location& where = diagnostic.where;
  std::string place;
  const std::string file = path_in_checkout(where.document ? where.document->path : where.file);
  if (!file.empty()) place += " file=" + github_escape(file, "%:,");
  if (!file.empty() && where.line != 0) place += fmt::format(",line={},col={}", where.line, where.column);
  // The log shows only the message, and a file from git is not among those that GitHub can annotate.
  const std::string message = place_prefix(diagnostic) + message_with_resource(diagnostic) + others;
  return fmt::format(
      "::{}{}::{}{}\n", diagnostic.severity == Severity::Info ? "notice" : to_string(diagnostic.severity), place,
      github_escape(message, "%"), diagnostic.hint.empty() ? "" : "%0Ahint: " + github_escape(diagnostic.hint, "%"));
}

/// One PatchSet's error may be a mere warning to another, and must stay an error.
std::vector<Diagnostic> without_repeats(std::span<const Diagnostics* const> each_own) {
  std::map<std::string, std::size_t> positions;
  std::vector<Diagnostic> distinct;
  for (const Diagnostics* own : each_own) {
    for (const Diagnostic& each : own->all()) {
      const auto [known, is_new] = positions.try_emplace(to_string(each.where) + "\n" + each.message, distinct.size());
      if (is_new) distinct.push_back(each);
      if (each.severity == Severity::Error) distinct[known->second] = each;
    }
  }
  return distinct;
}

}  // namespace

nlohmann::ordered_json message_as_json(const Diagnostic& diagnostic) {
  using Object = nlohmann::ordered_json;
  const auto put_text = [](Object& object, const char* key, std::string_view value) {
    if (!value.empty()) object[key] = value;
  };
  Object line;
  put_text(line, "severity", to_string(diagnostic.severity));
  put_text(line, "message", diagnostic.message);
  put_text(line, "hint", diagnostic.hint);
  put_text(line, "file", diagnostic.where.file);
  if (diagnostic.where.line != 0) line["line"] = diagnostic.where.line;
  if (diagnostic.where.column != 0) line["column"] = diagnostic.where.column;
  put_text(line, "field", diagnostic.where.field);
  put_text(line, "excerpt", diagnostic.where.excerpt);
  if (const ResourceRef& resource = diagnostic.resource; !resource.kind.empty()) {
    put_text(line["resource"], "apiVersion", resource.api_version);
    put_text(line["resource"], "kind", resource.kind);
    put_text(line["resource"], "name", resource.name);
    put_text(line["resource"], "namespace", resource.ns);
  }
  put_text(line, "code", to_string(diagnostic.code));
  put_text(line, "patchSet", diagnostic.patch_set);
  return line;
}

std::string format_messages(std::span<const Diagnostic> diagnostics, MessageFormat format, const os::Palette& palette) {
  std::string out;
  if (format == MessageFormat::Json) {
    // The lines are in ASCII, so that no control character reaches a terminal.
    for (const Diagnostic& diagnostic : diagnostics)
      out += message_as_json(diagnostic).dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace) + "\n";
    return out;
  }
  const auto key = [](const Diagnostic& each) { return to_string(each.where) + each.message; };
  const auto shown = [](Severity severity, std::size_t count) {
    constexpr std::size_t kRepeats = 5;
    return severity != Severity::Info && count > kRepeats + 1 ? kRepeats : count;
  };
  for (const auto& [each, more] : fold(diagnostics, key, shown)) {
    const std::string others = more > 0 ? fmt::format(" (and {} more resources)", more) : "";
    out += format == MessageFormat::Github ? as_github(*each, others) : as_text(*each, others, palette);
  }
  return out;
}

void add_messages_of_many(std::span<const Diagnostics* const> each_own, bool in_full, Diagnostics& diagnostics) {
  const std::vector<Diagnostic> distinct = without_repeats(each_own);
  const auto key = [](const Diagnostic& each) { return std::string(to_string(each.severity)) + each.message; };
  const auto shown = [&](Severity severity, std::size_t count) -> std::size_t {
    constexpr std::size_t kMostInFull = 10;
    constexpr std::size_t kExamples = 3;
    if (in_full) return count;
    if (severity == Severity::Info) return 1;
    return count > kMostInFull ? kExamples : count;
  };
  for (const auto& [each, more] : fold(distinct, key, shown)) {
    Diagnostic diagnostic = *each;
    if (more > 0) diagnostic.message += fmt::format(" (and {}, which -v shows)", number_of(more, "more place"));
    diagnostics.add(std::move(diagnostic));
  }
}

}  // namespace patchset::commands
