#include "patchset/record/address.hpp"

#include <algorithm>
#include <charconv>

#include "patchset/krm/annotations.hpp"
#include "patchset/patch/element_keys.hpp"
#include "patchset/record/digest.hpp"

namespace patchset::record {
namespace {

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

std::vector<std::string_view> key_fields(std::string_view address) {
  const std::string_view form = form_of(address);
  return form.size() > 2 ? krm::split_list(form.substr(1, form.size() - 2)) : std::vector<std::string_view>();
}

const Locator::Table& Locator::table(const yaml::Node& parent, std::string_view form) {
  const auto [place, is_new] = tables_.try_emplace({parent.data, std::string(form)});
  for (std::size_t i = 0; is_new && i < parent.size; ++i) {
    place
        ->second[parent.is_map() ? "." + std::string(parent.entries()[i].key.text())
                                 : element_address(parent.items()[i], form)]
        .push_back(i);
  }
  return place->second;
}

std::string Locator::address(const yaml::Node& parent, const yaml::Step& step, bool added) {
  if (!step.in_list) return "." + std::string(step.key);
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
  return by_value + std::string(equals.end() - std::upper_bound(equals.begin(), equals.end(), step.index), '\'');
}

std::size_t Locator::find(const yaml::Node& parent, std::string_view address) {
  if (!parent.is_collection() || parent.size == 0 || parent.is_map() != address.starts_with('.')) return kMissing;
  if (address.starts_with('#')) {
    std::size_t index = kMissing;
    std::from_chars(address.data() + 1, address.data() + address.size(), index);
    return index < parent.size ? index : kMissing;
  }
  const bool by_value = address.starts_with('*');
  const std::string_view bare = by_value ? address.substr(0, address.find('\'')) : address;
  const Table& positions = table(parent, form_of(address));
  const auto found = positions.find(std::string(bare));
  const std::size_t earlier = address.size() - bare.size();
  if (found == positions.end() || earlier >= found->second.size()) return kMissing;
  return by_value ? found->second[found->second.size() - 1 - earlier] : found->second.front();
}

yaml::Node Locator::resolve(const yaml::Node& root, std::span<const std::string> addresses) {
  yaml::Node node = root;
  for (const std::string& each : addresses) node = child_at(node, find(node, each));
  return node;
}

}  // namespace patchset::record
