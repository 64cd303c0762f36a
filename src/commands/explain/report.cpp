// Prints explanations as text or as JSON.
#include <fmt/core.h>

#include <array>

#include "patchset/base/text/unicode.hpp"
#include "patchset/commands/explain/explanation.hpp"
#include "patchset/commands/report/values.hpp"
#include "patchset/core/path/path.hpp"

namespace patchset::commands {
namespace {

using Op = yaml::Change::Op;

std::string line_of(const Location& where) {
  return printable(to_string(Location{.file = where.file, .line = where.line, .field = where.field}));
}

std::string credit_text(const Credit& credit) {
  return fmt::format("{} at {}", printable(credit.entry), line_of(credit.where));
}

/// Lists the uses that led to a patch, and where its arguments were given.
std::string chain_text(const Credit& credit, const os::Palette& paint) {
  std::string text;
  const auto add = [&](const std::string& line) { text += "      " + paint(os::Colour::Dim, printable(line)) + "\n"; };
  // A lone opt-in is plain from the entry's name.
  const bool is_plain = credit.uses.size() == 1 && credit.entry == fmt::format("fragment {}", credit.uses[0].name);
  for (const NamedPlace& use : is_plain ? std::span<const NamedPlace>() : credit.uses)
    add(fmt::format("in fragment {}, used at {}", use.name, line_of(use.where)));
  for (const NamedPlace& given : credit.arguments)
    add(fmt::format("with {} from {}", given.name, line_of(given.where)));
  return text;
}

/// Gives a value in block style, with each line behind `sign`.
std::string many_lines(const yaml::Node& value, char sign, os::Colour colour, const os::Palette& paint) {
  std::string out;
  for (const std::string& line : value_in_lines(value))
    out += "      " + paint(colour, sign + (" " + printable(line))) + "\n";
  return out;
}

std::string change_text(const yaml::Change& change, const os::Palette& paint) {
  if (change.path.empty()) return "  " + paint(os::Colour::Red, "- deleted") + "\n";
  const std::string field = printable(yaml::to_string(change.path)) + (change.op == Op::Reorder ? " (order)" : "");
  const std::string opening = change.op == Op::Add      ? paint(os::Colour::Green, "+")
                              : change.op == Op::Remove ? paint(os::Colour::Red, "-")
                                                        : paint(os::Colour::Yellow, "~");
  const std::string before = change.before.exists() ? value_in_one_line(change.before) : "";
  const std::string after = change.after.exists() ? value_in_one_line(change.after) : "";
  constexpr std::size_t kWidth = 96;
  constexpr std::size_t kAlwaysInline = 30;
  if (const std::size_t size = before.size() + after.size(); size > kAlwaysInline && field.size() + size > kWidth) {
    return fmt::format("  {} {}:\n{}{}", opening, field, many_lines(change.before, '-', os::Colour::Red, paint),
                       many_lines(change.after, '+', os::Colour::Green, paint));
  }
  return fmt::format("  {} {}: {}{}{}\n", opening, field, before.empty() ? "" : paint(os::Colour::Red, before),
                     before.empty() || after.empty() ? "" : " -> ",
                     after.empty() ? "" : paint(os::Colour::Green, after));
}

using Json = nlohmann::ordered_json;

void put_place(Json& object, const Location& where) {
  object["file"] = where.file;
  if (where.line != 0) object["line"] = where.line;
  if (!where.field.empty()) object["field"] = where.field;
}

Json identity_json(const ResourceRef& resource) {
  Json object = {{"apiVersion", resource.api_version}, {"kind", resource.kind}, {"name", resource.name}};
  if (!resource.ns.empty()) object["namespace"] = resource.ns;
  return object;
}

Json places_json(std::span<const NamedPlace> places, const char* name_key) {
  Json list = Json::array();
  for (const NamedPlace& place : places) put_place(list.emplace_back(Json{{name_key, place.name}}), place.where);
  return list;
}

Json credit_json(const Credit& credit) {
  Json source = {{"entry", credit.entry}};
  put_place(source, credit.where);
  if (!credit.uses.empty()) source["uses"] = places_json(credit.uses, "fragment");
  if (credit.from_git == nullptr) return source;
  source["repository"] = credit.from_git->repository;
  source["commit"] = credit.from_git->commit;
  source["path"] = credit.from_git->path;
  return source;
}

Json change_json(const ExplainedChange& explained, const Explanation& whole) {
  constexpr std::array kOperations = {"add", "replace", "remove", "reorder"};
  const yaml::Change& change = explained.change;
  Json object = {{"op", kOperations[static_cast<std::size_t>(change.op)]},
                 {"field", yaml::to_string(change.path)},
                 {"pointer", path::to_pointer(change.path)},
                 {"source", credit_json(explained.credit)}};
  if (change.before.exists()) object["old"] = to_json(change.before);
  if (change.after.exists()) object["new"] = to_json(change.after);
  if (const Json given = places_json(explained.credit.arguments, "name"); !given.empty())
    object[change.is_argument ? "argument" : "arguments"] = change.is_argument ? given.front() : given;
  if (explained.overrides) object["overrides"] = credit_json(whole.changes[*explained.overrides].credit);
  return object;
}

}  // namespace

std::string explanation_text(std::span<const Explanation> explanations, const os::Palette& paint) {
  if (explanations.empty()) return "No patch applies to any resource.\n";
  std::string out;
  for (const Explanation& each : explanations) {
    std::string under = !each.kustomization.empty() ? ", in " + printable(each.kustomization)
                        : !each.patch_set.empty()   ? ", in PatchSet " + printable(each.patch_set)
                                                    : "";
    if (each.is_created)
      under += each.created_for ? ", created for " + printable(to_string(*each.created_for)) : ", created";
    out +=
        fmt::format("{}{} {}\n", out.empty() ? "" : "\n", paint(os::Colour::Bold, printable(to_string(each.resource))),
                    paint(os::Colour::Dim, "(" + line_of(each.where) + ")" + under));
    for (const ExplainedChange& change : each.changes) {
      out += change_text(change.change, paint) + "      " + paint(os::Colour::Dim, "by " + credit_text(change.credit)) +
             "\n";
      out += chain_text(change.credit, paint);
      if (!change.overrides) continue;
      out += "      " + paint(os::Colour::Yellow, "overrides " + credit_text(each.changes[*change.overrides].credit)) +
             "\n";
    }
    for (const ExplainedSkip& skip : each.skipped) {
      out += fmt::format("  {} {}: {}\n", paint(os::Colour::Cyan, "= skipped"), credit_text(skip.credit),
                         printable(skip.reason));
    }
    if (each.changes.empty() && each.skipped.empty()) out += "  no patch applies to it\n";
  }
  return out;
}

std::string explanation_json(std::span<const Explanation> explanations) {
  Json resources = Json::array();
  for (const Explanation& each : explanations) {
    Json resource = identity_json(each.resource);
    put_place(resource, each.where);
    if (!each.patch_set.empty()) resource["patchSet"] = each.patch_set;
    if (!each.kustomization.empty()) resource["kustomization"] = each.kustomization;
    if (each.is_created) resource["created"] = true;
    if (each.created_for) resource["createdFor"] = identity_json(*each.created_for);
    resource["changes"] = Json::array();
    resource["skipped"] = Json::array();
    for (const ExplainedChange& change : each.changes) resource["changes"].push_back(change_json(change, each));
    for (const ExplainedSkip& skip : each.skipped)
      resource["skipped"].push_back({{"reason", skip.reason}, {"source", credit_json(skip.credit)}});
    resources.push_back(std::move(resource));
  }
  return json_text({{"resources", std::move(resources)}});
}

}  // namespace patchset::commands
