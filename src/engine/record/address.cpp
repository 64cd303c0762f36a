#include "patchset/engine/record/address.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <string_view>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/patch/list_pairing.hpp"
#include "patchset/core/yaml/embedded.hpp"
#include "patchset/core/yaml/spell.hpp"

namespace patchset::record {
namespace {

std::string stored_identity(const yaml::Node& document) {
  const std::string_view api_version = document["apiVersion"].text();
  const std::string_view ns = document["metadata"]["namespace"].text();
  return fmt::format("{}/{}{}{} ({})", document["kind"].text(), ns, ns.empty() ? "" : "/",
                     document["metadata"]["name"].text(), api_version.empty() ? "no apiVersion" : api_version);
}

std::string stored_target(const yaml::Node& target) {
  std::string fields;
  for (const char* field : {"group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector"}) {
    const std::string_view value = target[field].text();
    if (!value.empty()) fields += fmt::format("{}{}: {}", fields.empty() ? "" : ", ", field, value);
  }
  return "the target {" + fields + "}";
}

std::string stored_facts(const match::Selector& selector, const krm::Resource& resource) {
  std::string text;
  const auto add = [&](bool counts, std::string_view value) { text.append(counts ? value : "*").append("\n"); };
  add(!selector.identity.group.is_any(), resource.id.group());
  add(!selector.identity.version.is_any(), resource.id.version());
  add(!selector.identity.kind.is_any(), resource.name.kind);
  add(!selector.identity.name.is_any(), resource.name.name);
  add(!selector.identity.ns.is_any(), resource.name.ns);
  for (const match::Requirement& each : selector.labels) {
    const yaml::Node value = resource.root["metadata"]["labels"][each.key];
    add(value.exists(), value.text());
  }
  for (const match::Requirement& each : selector.annotations) {
    const yaml::Node value = krm::annotations(resource.root)[each.key];
    add(value.exists() && !krm::is_bookkeeping(each.key), value.text());
  }
  return text;
}

std::string_view form_of(std::string_view address) {
  return address.substr(0, address.starts_with('[') ? address.rfind(']') + 1 : 1);
}

std::string element_address(const yaml::Node& element, std::string_view form) {
  if (form == "*") return "*" + digest_of(element);
  std::string values;
  for (const std::string_view key : key_fields(form)) values += patch::key_text(element[key]) + "\n";
  return std::string(form) + digest(values);
}

}  // namespace

std::string digest(std::string_view text) {
  return fmt::format("{:012x}", XXH3_64bits(text.data(), text.size()) >> 16U);
}

std::string digest_of(const yaml::Node& node) { return digest(yaml::canonical_json(node)); }

std::string selection_digest(const match::Selector& selector, const krm::Resource& resource) {
  const bool is_target = selector.form == match::Selector::Form::Target;
  const std::string written = is_target ? stored_target(selector.written) : stored_identity(selector.written);
  return digest(written + "\n" + stored_facts(selector, resource));
}

std::string route_text(std::span<const Hop> route) {
  std::string text;
  for (const Hop& hop : route) text += hop.address;
  return text;
}

yaml::Origin origin_of_element(const yaml::Node& element) {
  if (element.source == nullptr) return {};
  return {.source = yaml::Origin::of(element).source, .begin = element.begin, .end = element.end};
}

std::vector<std::string_view> key_fields(std::string_view address) {
  const std::string_view form = form_of(address);
  return form.size() > 2 ? krm::split_list(form.substr(1, form.size() - 2)) : std::vector<std::string_view>();
}

yaml::Node Locator::contents(const yaml::Node& node) {
  if (!node.is_string()) return node.is_collection() ? node : yaml::Node();
  const auto [place, is_new] = strings_.try_emplace({node.data, node.size});
  try {
    if (is_new) place->second = yaml::read_embedded(node, arena_);
  } catch (const Error&) {
    // It is plain text by now, and so has no children to find.
    return {};
  }
  return place->second;
}

yaml::Node Locator::with_contents(const yaml::Node& node, const yaml::Node& edited) {
  return node.is_string() ? yaml::write_embedded(node, contents(node), edited, arena_) : edited;
}

const Locator::Table& Locator::table(const yaml::Node& list, std::string_view form) {
  const auto [place, is_new] = tables_.try_emplace({list.data, std::string(form)});
  Table& positions = place->second;
  for (std::size_t i = 0; is_new && i < list.size; ++i) positions[element_address(list.items()[i], form)].push_back(i);
  return positions;
}

std::string Locator::address(const yaml::Node& parent, const yaml::Step& step, bool added) {
  if (!step.in_list) return Hop::to_key(step.key).address;
  std::string form;
  for (const std::string_view key : step.keys) form.append(form.empty() ? "[" : ",").append(key);
  // Where no schema gives a key, a name still finds an element better than its position does.
  if (form.empty() && !added && step.element["name"].is_set()) form = "[name";
  if (!form.empty()) {
    form += "]";
    std::string keyed = element_address(step.element, form);
    if (table(parent, form).at(keyed).size() == 1) return keyed;
  }
  if (!added) return "#" + std::to_string(step.index);
  const std::string by_value = element_address(step.element, "*");
  const std::vector<std::size_t>& equals = table(parent, "*").at(by_value);
  const auto later = equals.end() - std::upper_bound(equals.begin(), equals.end(), step.index);
  return by_value + std::string(static_cast<std::size_t>(later), '\'');
}

std::string Locator::address_of_child(const yaml::Node& parent, std::size_t position) {
  if (parent.is_map()) return Hop::to_key(parent.entries()[position].key.text()).address;
  return address(parent, yaml::named_step(position, parent.items()[position]), true);
}

std::string Locator::address_by_value(const yaml::Node& list, std::size_t position) {
  return address(list, {.in_list = true, .index = position, .element = list.items()[position]}, true);
}

Route Locator::route(const yaml::Node& root, std::span<const yaml::Step> trail) {
  Route hops;
  yaml::Node node = root;
  bool in_string = false;
  for (const yaml::Step& step : trail) {
    in_string = in_string || node.is_string();
    node = contents(node);
    hops.push_back({address(node, step, false), in_string ? yaml::Origin() : origin_of_element(step.element)});
    node = step.in_list ? step.element : node[step.key];
  }
  return hops;
}

std::size_t Locator::find_key(const yaml::Node& map, std::string_view key) {
  // An index costs as much as many scans, and most maps are small or are asked once.
  constexpr std::size_t kMostScans = 16;
  if (map.size <= kMostScans || ++scans_[map.data] <= kMostScans) return yaml::scan_for_key(map, key);
  // A record's keys are sorted, as a large map's often are, so most searches are for the last key or the one after it.
  const std::span<const yaml::MapEntry> entries = map.entries();
  for (std::size_t i = last_key_; i < std::min(last_key_ + 2, entries.size()); ++i) {
    if (entries[i].key.is_scalar() && yaml::same_text(entries[i].key.text(), key)) return last_key_ = i;
  }
  const std::size_t position = keys_.try_emplace(map.data, entries).first->second.find(key);
  if (position != kMissing) last_key_ = position;
  return position;
}

std::size_t Locator::find_origin(const yaml::Node& list, const yaml::Origin& origin) {
  const auto [place, is_new] = origins_.try_emplace(list.data);
  for (std::size_t i = 0; is_new && i < list.size; ++i) {
    const auto [known, is_first] = place->second.try_emplace(origin_of_element(list.items()[i]), i);
    if (!is_first) known->second = kMissing;  // Copies cannot be told apart.
  }
  const auto found = place->second.find(origin);
  return found != place->second.end() ? found->second : kMissing;
}

std::size_t Locator::find(const yaml::Node& parent, const Hop& hop) {
  if (!parent.is_collection() || parent.size == 0 || parent.is_map() != hop.is_key()) return kMissing;
  const std::string_view address = hop.address;
  if (hop.is_key()) return find_key(parent, hop.key());
  const bool has_origin = hop.element != yaml::Origin();
  if (hop.by_index()) {
    std::size_t index = kMissing;
    std::from_chars(address.data() + 1, address.data() + address.size(), index);
    if (index < parent.size && (!has_origin || origin_of_element(parent.items()[index]) == hop.element)) return index;
    return has_origin ? find_origin(parent, hop.element) : kMissing;
  }
  if (hop.by_value() && has_origin) {
    if (const std::size_t position = find_origin(parent, hop.element); position != kMissing) return position;
  }
  const std::string_view bare = hop.by_value() ? address.substr(0, address.find('\'')) : address;
  const Table& positions = table(parent, form_of(address));
  const auto found = positions.find(std::string(bare));
  const std::size_t earlier = address.size() - bare.size();
  if (found == positions.end() || earlier >= found->second.size()) return kMissing;
  return hop.by_value() ? found->second[found->second.size() - 1 - earlier] : found->second.front();
}

yaml::Node Locator::resolve(const yaml::Node& root, std::span<const Hop> route) {
  yaml::Node node = root;
  for (const Hop& hop : route) node = child(contents(node), hop);
  return node;
}

std::string Locator::address_after_rewrite(const yaml::Node& old, const yaml::Node& now, const Hop& hop) {
  if (!hop.by_value() || hop.element != yaml::Origin() || !now.is_list() || old.size != now.size) return hop.address;
  const std::size_t position = find(old, hop);
  return position != kMissing && find(now, hop) == kMissing ? address_by_value(now, position) : hop.address;
}

std::size_t Locator::count(const yaml::Node& list, const yaml::Node& value) {
  if (list.items().empty()) return 0;
  const Table& positions = table(list, "*");
  const auto found = positions.find(element_address(value, "*"));
  return found != positions.end() ? found->second.size() : 0;
}

}  // namespace patchset::record
