#include "patchset/engine/modes/mode_entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>
#include <variant>
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/engine/plan/use.hpp"
#include "patchset/engine/record/address.hpp"
#include "patchset/engine/record/record.hpp"

namespace patchset::engine {
namespace {

std::string digest_if_written(const yaml::Node& map) { return map.entries().empty() ? "" : record::digest_of(map); }

/// This is empty for a fragment of the short form that a resource opts in to.
std::string content_of_uses(const Use* use) {
  std::string parts;
  for (; use != nullptr; use = use->outer) {
    for (const auto& [name, value] : use->arguments) parts += fmt::format(" {}={}", name, record::digest_of(value));
    parts += digest_if_written(use->written["options"]);
    if (use->outer != nullptr) parts += " in" + digest_if_written(use->written["target"]);
  }
  return parts;
}

// These letters say how much of one patch a version's digest covers.
constexpr char kForOthers = '-';       ///< The patch is not for the resource, so none of its body counts.
constexpr char kWhole = 'v';           ///< All of its values count.
constexpr char kWithoutSecrets = 's';  ///< The values under keys such as `stringData` do not count.
constexpr char kWithoutValues = 'n';   ///< Only its keys count, since any value may end up in a Secret.

char letter_under(std::string_view key, char letter) {
  return letter == kWithoutSecrets && record::is_secret_key(key) ? kWithoutValues : letter;
}

char letter_under(const path::Path& path, char letter) {
  for (const path::Token& token : path.tokens) letter = letter_under(token.text(), letter);
  return letter;
}

// Records hold digests of the texts below, so their spelling is part of the format.

std::string joined_in_order(std::vector<std::string> fields) {
  std::ranges::sort(fields);
  return fmt::format("{{{}}}", fmt::join(fields, ","));
}

std::string stored_text(const yaml::Node& node, char letter) {
  if (!node.exists()) return "";
  if (!node.is_collection()) {
    const bool is_hidden = node.is_set() && (letter == kWithoutValues || (letter != kWhole && secret::is_secret(node)));
    return is_hidden ? "?" : yaml::canonical_json(node);
  }
  std::vector<std::string> parts;
  for (const yaml::Node& item : node.items()) parts.push_back(stored_text(item, letter));
  if (node.is_list()) return fmt::format("[{}]", fmt::join(parts, ","));
  for (const auto& [key, value] : node.entries()) {
    const char below = key.text() == "$patch" ? kWhole : letter_under(key.text(), letter);
    parts.push_back(fmt::format("{}:{}", key.text(), stored_text(value, below)));
  }
  return joined_in_order(std::move(parts));
}

std::string stored_text(const patch::Value& value, char letter) {
  using Form = patch::Value::Form;
  if (value.is_literal()) return stored_text(value.node, letter);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < value.parts.size(); ++i) {
    const std::string_view key = value.form == Form::Map ? value.node.entries()[i].key.text() : "";
    parts.push_back(fmt::format("{}:{}", key, stored_text(value.parts[i], letter_under(key, letter))));
  }
  if (value.form == Form::Map) return joined_in_order(std::move(parts));
  const std::string_view name = value.form == Form::From   ? value.path->text()
                                : value.form == Form::Join ? "join"
                                : value.form == Form::List ? "list"
                                : value.expands()          ? "expand"
                                                           : "replace";
  return fmt::format("{}({})", name, fmt::join(parts, ","));
}

std::string stored_text(const Patch& patch, char letter) {
  std::string text = fmt::format(
      "{},{},{},{}", digest_if_written(patch.entry->written["options"]), digest_if_written(patch.declared["target"]),
      digest_if_written(patch.declared["options"]), krm::annotations(patch.document)[krm::kOptions].text());
  for (const Use* use = patch.via; use != nullptr; use = use->outer) {
    text += " " + digest_if_written(use->written["options"]);
    if (use->outer != nullptr) text += " in" + digest_if_written(use->written["target"]);
  }
  for (const path::Path& at : patch.options.at) {
    text += fmt::format(" at {}\n", at.text());
    letter = letter_under(at, letter);
  }
  if (letter == kForOthers) return text;
  if (const auto* merge = std::get_if<patch::Merge>(&patch.body.form)) return text + stored_text(merge->patch, letter);
  for (const patch::Operation& operation : std::get<patch::Operations>(patch.body.form)) {
    text += fmt::format("\n{} {} {} {}", operation.written["op"].text(), operation.from.text(), operation.path.text(),
                        stored_text(operation.value, letter_under(operation.path, letter)));
  }
  return text;
}

bool has_secret_string(const yaml::Node& node) {
  return (node.is_string() && secret::is_secret(node)) || std::ranges::any_of(node.items(), has_secret_string) ||
         std::ranges::any_of(node.entries(), has_secret_string, &yaml::MapEntry::value);
}

/// Tells whether the patch can write a secret value that lies under no key such as `stringData` in the patch itself.
bool writes_within_secret(const Patch& patch, const yaml::Node& resource) {
  for (const path::Path& at : patch.options.at) {
    for (const path::Place& place : at.find(resource)) {
      if (secret::follow(resource, place.trail).zone >= secret::Zone::Data) return true;
    }
  }
  return reads_resource(patch) && has_secret_string(resource);
}

bool value_reads_resource(const patch::Value& value) {
  return value.form == patch::Value::Form::From || value.form == patch::Value::Form::Replace ||
         std::ranges::any_of(value.parts, value_reads_resource);
}

std::string_view letters_of(std::string_view name) {
  const std::size_t slash = name.find('/');
  return slash == std::string_view::npos ? "" : name.substr(slash + 1);
}

}  // namespace

// Records hold this digest, so for a plain patch it must stay that of the document and its entry's options alone.
std::string version_of(std::span<const Patch* const> patches) {
  std::string parts;
  yaml::Arena scratch;
  for (const Patch* patch : patches) {
    const yaml::Node& document = patch->document;
    parts += record::digest_of(patch->body.is_json() ? document : krm::hide_bookkeeping(scratch, document));
    parts += digest_if_written(patch->entry->written["options"]);
    for (const path::Path& at : patch->options.at) parts += fmt::format(" at {}\n", at.text());
    if (patch->declared.exists()) {
      parts += fmt::format(" declared {},{}", digest_if_written(patch->declared["target"]),
                           digest_if_written(patch->declared["options"]));
    }
    parts += content_of_uses(patch->via);
  }
  return record::digest(parts);
}

std::string digest_of_value(const patch::Value& value) { return record::digest(stored_text(value, kWhole)); }

EntryVersion::EntryVersion(const ModeEntry& entry, std::span<const Patch* const> patches, std::string recorded)
    : entry_(entry), patches_(patches), recorded_(std::move(recorded)), letters_(letters_of(recorded_)) {
  if (patches.empty()) return;
  is_outdated_ = letters_.empty() ? !recorded_.starts_with(entry.version)
                                  : letters_.size() != patches.size() || name_with(letters_) != recorded_;
}

std::string EntryVersion::name_with(std::string_view letters) const {
  std::string parts;
  for (std::size_t i = 0; i < patches_.size(); ++i) parts += record::digest(stored_text(*patches_[i], letters[i]));
  return fmt::format("{}/{}", record::digest(parts), letters);
}

bool EntryVersion::is_recorded(std::span<const Patch* const> selected) const {
  if (is_outdated_ || patches_.empty()) return false;
  if (letters_.empty())
    return recorded_ == entry_.version + (selected.size() == patches_.size() ? "" : "." + version_of(selected));
  std::vector<const Patch*> recorded;
  for (std::size_t i = 0; i < patches_.size(); ++i) {
    if (letters_[i] != kForOthers) recorded.push_back(patches_[i]);
  }
  return std::ranges::equal(recorded, selected);
}

bool EntryVersion::hides_values(std::string_view name) {
  return std::ranges::any_of(letters_of(name),
                             [](char letter) { return letter == kWithoutSecrets || letter == kWithoutValues; });
}

bool EntryVersion::may_have_changed(std::span<const record::Hop> route, const yaml::Node& value) const {
  if (!hides_values(recorded_)) return false;
  return letters_.find(kWithoutValues) != std::string::npos ||
         std::ranges::any_of(route, record::is_secret_key, &record::Hop::key) || secret::contains_secret(value);
}

std::string EntryVersion::name(std::span<const Patch* const> selected, const yaml::Node& before,
                               const yaml::Node& after, bool held_secret) const {
  // An entry that has deleted a Secret may still name its values.
  if (hides_values(recorded_) && is_recorded(selected)) return recorded_;
  const bool hides = hides_values(recorded_) || held_secret || record::gains_secret(before, after);
  if (!hides && !entry_.has_other_patches && selected.size() == patches_.size()) return entry_.version;
  const std::set<const Patch*> is_selected(selected.begin(), selected.end());
  std::string letters;
  for (const Patch* patch : patches_) {
    if (!is_selected.contains(patch)) {
      letters += kForOthers;
    } else if (!hides) {
      letters += kWhole;
    } else {
      const bool is_within = writes_within_secret(*patch, before) || writes_within_secret(*patch, after);
      letters += is_within ? kWithoutValues : kWithoutSecrets;
    }
  }
  return name_with(letters);
}

std::string EntryVersion::name_of_recorded(std::span<const Patch* const> selected, const yaml::Node& resource,
                                           bool holds_secret) const {
  const bool was_partial = letters_.empty() && (entry_.has_other_patches || recorded_.find('.') != std::string::npos);
  const bool may_tell = was_partial || (!hides_values(recorded_) && holds_secret);
  if (!may_tell || recorded_ == kUnknown) return recorded_;
  if (patches_.empty()) return std::string(kUnknown);
  // Any name will do that no version has.
  return is_outdated_ ? "-" : name(selected, resource, resource, holds_secret);
}

bool reads_resource(const Patch& patch) {
  if (const auto* merge = std::get_if<patch::Merge>(&patch.body.form)) return value_reads_resource(merge->patch);
  return std::ranges::any_of(std::get<patch::Operations>(patch.body.form), value_reads_resource,
                             &patch::Operation::value);
}

std::string selection_of(const Patch& patch, const krm::Resource& resource) {
  std::string digest = record::selection_digest(patch.selector, resource);
  for (const Use* use = patch.via; use != nullptr && use->outer != nullptr; use = use->outer) {
    if (use->target != nullptr)
      digest = record::digest(digest.append(record::selection_digest(*use->target, resource)));
  }
  return digest;
}

}  // namespace patchset::engine
