#include "patchset/project/rewrite/secret_patch.hpp"

#include <algorithm>

#include "patchset/base/diag/redact.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/secret/patches.hpp"
#include "patchset/core/yaml/parse.hpp"

namespace patchset::rewrite {
namespace {

using secret::ByteRange;
using yaml::Node;

/// Judges each document of a patch or a config that is written inline. Text that does not parse is judged as text.
template <typename IsSecret>
bool has_secret_document(const Node& written, IsSecret is_secret) {
  if (!written.is_string()) return is_secret(written);
  yaml::Arena arena;
  std::vector<Node> documents;
  if (!Diagnostics().attempt([&] { documents = roots_of(yaml::parse("", std::string(written.text()), arena)); }))
    return may_hold_secret(written.text());
  return std::ranges::any_of(documents, is_secret);
}

void add_secret_fields(const Node& document, std::vector<Node>& secrets);

void add_secret_patch(const Node& entry, std::vector<Node>& secrets) {
  const Node patch = entry.is_map() ? krm::folded_field(entry, "patch") : entry;
  if (has_secret_document(patch, [&](const Node& each) { return is_secret_patch(entry, each); }))
    secrets.push_back(patch);
  if (secret::has_secret_value(entry["with"])) secrets.push_back(entry["with"]);
}

bool is_secret_plugin(const Node& config) {
  if (std::ranges::any_of(config["items"].items(), is_secret_plugin)) return true;
  std::vector<Node> secrets;
  add_secret_patch(config, secrets);
  add_secret_fields(config, secrets);
  return !secrets.empty() || config["kind"].text().find("Secret") != std::string_view::npos ||
         secret::has_secret_value(config, secret::zone_of(config));
}

void add_secret_fields(const Node& document, std::vector<Node>& secrets) {
  const auto items_of = [&](const char* field) { return krm::folded_field(document, field).items(); };
  for (const char* field : {"patches", "patchesStrategicMerge", "patchesJson6902"}) {
    for (const Node& entry : items_of(field)) add_secret_patch(entry, secrets);
  }
  for (const Node& generator : items_of("secretGenerator")) {
    const Node literals = krm::folded_field(generator, "literals");
    secrets.push_back(literals);
    secrets.insert(secrets.end(), literals.items().begin(), literals.items().end());
  }
  for (const char* field : {"configMapGenerator", "helmCharts"}) {
    for (const Node& each : items_of(field)) {
      if (secret::has_secret_value(each)) secrets.push_back(each);
    }
  }
  for (const char* field : krm::kPluginFields) {
    for (const Node& plugin : items_of(field)) {
      if (has_secret_document(plugin, is_secret_plugin)) secrets.push_back(plugin);
    }
  }
}

std::vector<ByteRange> without_overlaps(std::vector<ByteRange> ranges) {
  std::ranges::sort(ranges, {}, &ByteRange::begin);
  std::vector<ByteRange> apart;
  for (const ByteRange& range : ranges) {
    if (apart.empty() || apart.back().end < range.begin) apart.push_back(range);
    apart.back().end = std::max(apart.back().end, range.end);
  }
  return apart;
}

}  // namespace

bool is_secret_patch(const Node& entry, const Node& patch) {
  const Node target = krm::folded_field(entry, "target");
  const bool reaches_secrets =
      secret::may_select_secrets((target.is_set() ? krm::folded_field(target, "kind") : patch["kind"]).text());
  return (reaches_secrets && entry["at"].exists()) || secret::may_set_secret(patch, reaches_secrets);
}

std::vector<ByteRange> secret_ranges(const SourceText& text) {
  yaml::Arena arena;
  yaml::Stream stream;
  // A generated file may be replaced although it does not parse, as after a merge conflict.
  if (!Diagnostics().attempt([&] { stream = yaml::parse(text, arena); })) {
    if (!may_hold_secret(text.text())) return {};
    return {{0, text.text().size()}};
  }
  std::vector<secret::Versions> documents;
  std::vector<Node> secrets;
  for (const yaml::Document& each : stream.documents) {
    documents.push_back({each.root, each.root});
    add_secret_fields(each.root, secrets);
    if (krm::is_built_in_plugin(each.root)) add_secret_patch(each.root, secrets);
  }
  std::vector<ByteRange> ranges = secret::Mask(documents).ranges(stream);
  for (const Node& each : secrets) {
    if (each.is_set()) ranges.push_back({each.begin, each.end});
  }
  return without_overlaps(std::move(ranges));
}

}  // namespace patchset::rewrite
