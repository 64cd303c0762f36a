#include "patchset/core/rules/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "patchset/core/rules/checks.hpp"
#include "patchset/core/schema/catalog.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/origin.hpp"
#include "patchset/core/yaml/pairing.hpp"

namespace patchset::rules {
namespace {

using yaml::Node;

bool differs_at(const Node& old, const Node& now, std::string_view path) {
  const std::size_t dot = path.find('.');
  const Node old_child = old[path.substr(0, dot)];
  const Node child = now[path.substr(0, dot)];
  if (yaml::shared(old_child, child)) return false;
  return dot == std::string_view::npos || differs_at(old_child, child, path.substr(dot + 1));
}

/// Gives all the keys under which the object may differ from what it was, and perhaps some more.
std::vector<std::string_view> touched_keys(const Visit& object) {
  std::vector<std::string_view> keys;
  const std::span<const yaml::MapEntry> old = object.old.entries();
  const std::span<const yaml::MapEntry> now = object.value.entries();
  for (std::size_t i = 0; i < std::max(old.size(), now.size()); ++i) {
    const bool has_same_key = i < old.size() && i < now.size() && yaml::shared(old[i].key, now[i].key);
    if (has_same_key && yaml::shared(old[i].value, now[i].value)) continue;
    if (i < now.size()) keys.push_back(now[i].key.text());
    if (i < old.size() && !has_same_key) keys.push_back(old[i].key.text());
  }
  return keys;
}

bool concerns_rule(const Visit& object, std::span<const std::string_view> touched, const Rule& rule) {
  return object.written() || std::ranges::any_of(rule.fields, [&](std::string_view path) {
           const auto opens_path = [&](std::string_view key) {
             return yaml::same_text(path.substr(0, key.size()), key);
           };
           return std::ranges::any_of(touched, opens_path) && differs_at(object.old, object.value, path);
         });
}

bool is_required_field(const Type& type, std::string_view name) {
  return std::ranges::any_of(rules_for(type), [&](const Rule& rule) {
    return rule.check == checks::required && std::ranges::find(rule.fields, name) != rule.fields.end();
  });
}

/// Whether the resource came without this map though it needs one. All that the map lacks was then missing before.
bool was_owed(const Visit& map) {
  const Visit* holder = map.parent;
  if (!map.written() || holder == nullptr || holder->type == nullptr || !map.key.exists()) return false;
  if (!is_required_field(*holder->type, map.key.text())) return false;
  return holder->written() ? was_owed(*holder) : !holder->old[map.key.text()].is_set();
}

/// Gives the map that lacks the subject, or that has it with no content.
const Visit& nearest_holder(const Visit& subject) {
  const Visit* holder = subject.parent;
  while (!holder->value.is_set()) holder = holder->parent;
  return *holder;
}

bool awaits_a_value(const Objection& objection) {
  if (objection.about == About::Presence) return false;
  if (objection.about == About::Key) return asks_to_be_replaced(objection.subject.key());
  const auto awaits = [](const Located& located) { return asks_to_be_replaced(located.text()); };
  return awaits(objection.subject) || std::ranges::any_of(objection.others, awaits);
}

/// Tells a subject from the others of its rule, both before and after the patches. What lacks a field may be a map
/// that a patch has made on the way to it, so outside lists the path is enough.
yaml::Origin origin_of(const Located& subject, const Located& object) {
  const bool is_in_list =
      std::ranges::any_of(subject.steps(), [](const Located::Step& step) { return step.index.has_value(); });
  return yaml::Origin::of(subject.value().is_set() || is_in_list ? subject.anchor() : object.value());
}

Diagnostic describe_requirement(const Visit& subject, const std::string& path, const Objection& objection) {
  const bool is_removed = !subject.value.is_set() && subject.parent->old[subject.key.text()].is_set();
  const std::string_view state = subject.value.is_set() ? "empty" : is_removed ? "removed" : "missing";
  std::string hint = objection.hint;
  if (is_removed) hint = "leave it in place, or give it another value";
  if (hint.empty())
    hint = subject.value.is_set() ? "give it a value" : fmt::format("add {} to the patch", subject.key.text());
  const std::string_view comma = objection.message.empty() ? "" : ", though ";
  return {.message = fmt::format("required field {} is {}{}{}", path, state, comma, objection.message),
          .hint = std::move(hint)};
}

/// Runs the rules on each object that patches touched, and makes findings of the faults that they brought about.
class RuleRunner : public ObjectRules {
 public:
  RuleRunner(const Walk& walk, const History& history, std::vector<Finding>& findings)
      : blame_(history), stage_(walk.stage), hides_values_(walk.hides_values), findings_(findings) {}

  void judge(const Visit& object) override {
    if (object.parent == nullptr && object.type != &any_resource()) run(object, rules_for(any_resource()));
    run(object, rules_for(*object.type));
  }

  /// The API server drops a status that it is sent.
  [[nodiscard]] bool is_exempt(const Type& object, std::string_view field) const override {
    return field == "status" || std::ranges::any_of(rules_for(object), [&](const Rule& rule) {
             return rule.check == checks::unchecked_inside && rule.fields[0] == field;
           });
  }

 private:
  void run(const Visit& object, std::span<const Rule> rules);
  [[nodiscard]] std::vector<Objection> new_objections(const Visit& object, const Rule& rule) const;
  void report(const Visit& object, const Objection& objection);
  /// Adds the visits on the way to `chain`.
  const Visit& visit_located(const Visit& object, const Located& located, std::deque<Visit>& chain);
  [[nodiscard]] yaml::Node old_element(const Visit& list, std::size_t index);

  Blame blame_;
  Stage stage_;
  bool hides_values_;
  std::vector<Finding>& findings_;
  std::map<std::pair<const void*, const void*>, std::vector<std::size_t>>
      pairings_;  ///< Old and new lists are the keys.
};

void RuleRunner::run(const Visit& object, std::span<const Rule> rules) {
  const std::vector<std::string_view> touched =
      object.written() ? std::vector<std::string_view>() : touched_keys(object);
  for (const Rule& rule : rules) {
    if (!concerns_rule(object, touched, rule)) continue;
    for (const Objection& objection : new_objections(object, rule)) report(object, objection);
  }
}

std::vector<Objection> RuleRunner::new_objections(const Visit& object, const Rule& rule) const {
  Inspection now{rule, Located(object.value), object.old, hides_values_};
  rule.check(now);
  if (now.objections.empty() || object.written()) return std::move(now.objections);

  Inspection before{rule, Located(object.old), object.old, hides_values_};
  rule.check(before);
  using Identity = std::tuple<yaml::Origin, std::string_view, std::string>;
  const auto identity = [&](const Objection& each) {
    return Identity(origin_of(each.subject, now.object), each.subject.key(), each.message);
  };
  std::set<Identity> known;
  for (const Objection& objection : before.objections) known.insert(identity(objection));
  std::erase_if(now.objections, [&](const Objection& objection) { return known.contains(identity(objection)); });
  return std::move(now.objections);
}

void RuleRunner::report(const Visit& object, const Objection& objection) {
  const bool is_missing = objection.about == About::Gap || objection.about == About::Requirement;
  const bool is_unfinished = is_missing || awaits_a_value(objection);
  if (stage_ == Stage::Part && (is_missing || (is_unfinished && !objection.shows_typo))) return;
  std::deque<Visit> chain;
  const Visit& subject = visit_located(object, objection.subject, chain);
  if (is_missing && !subject.value.is_set() && was_owed(nearest_holder(subject))) return;

  std::optional<Location> where = blame_.cause(subject);
  if (objection.about == About::Key && subject.written()) where = blame_.key_place(subject);
  for (const Located& other : objection.others) {
    if (!where) where = blame_.cause(visit_located(object, other, chain));
  }
  if (!where) return;

  const std::string path = path_of(subject, hides_values_);
  Diagnostic finding = objection.about == About::Requirement
                           ? describe_requirement(subject, path, objection)
                           : Diagnostic{.message = path + " " + objection.message, .hint = objection.hint};
  finding.severity = Severity::Warning;
  finding.code = Code::Validation;
  finding.where = std::move(*where);
  finding.gist = gist_of(subject, objection.message);
  finding.is_likely_typo = objection.shows_typo;
  finding.advisory =
      !objection.shows_typo && (stage_ == Stage::Layer || (stage_ == Stage::Unfinished && is_unfinished));
  finding.is_sure_refusal = is_last_layer(stage_) && !objection.may_be_newer && !awaits_a_value(objection);
  Finding::Subject about = subject.value.is_set() ? Finding::Subject::Value : Finding::Subject::MissingField;
  if (objection.about == About::Presence) about = Finding::Subject::ExcludedField;
  findings_.push_back({std::move(finding), lasting_path_of(subject), about});
}

const Visit& RuleRunner::visit_located(const Visit& object, const Located& located, std::deque<Visit>& chain) {
  const Visit* at = &object;
  for (const auto& [key, index] : located.steps()) {
    if (index) {
      chain.push_back(visit_child(*at, {{}, at->value.items()[*index]}, {{}, old_element(*at, *index)}, *index));
      chain.back().type = at->type != nullptr ? at->type->element : nullptr;
    } else {
      const yaml::MapEntry absent{made_up_string(key), {}};
      const yaml::MapEntry* now = at->value.find(key);
      const yaml::MapEntry* old = at->old.find(key);
      chain.push_back(visit_child(*at, now != nullptr ? *now : absent, old != nullptr ? *old : absent));
      chain.back().type = field_type(at->type, key);
    }
    at = &chain.back();
  }
  return *at;
}

Node RuleRunner::old_element(const Visit& list, std::size_t index) {
  std::vector<std::size_t>& from = pairings_[{list.old.data, list.value.data}];
  if (from.size() != list.value.size) from = yaml::pair_items(list.old, list.value);
  return from[index] != yaml::kUnpaired ? list.old.items()[from[index]] : Node();
}

/// A rule and a type, or two rules, may object to one value. The first says enough.
void drop_repeats(std::vector<Finding>& findings) {
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(findings, [&](const Finding& finding) {
    // Each field that excludes this one has a cure of its own.
    if (finding.subject == Finding::Subject::ExcludedField) return false;
    return !seen.emplace(to_string(finding.diagnostic.where), finding.fault).second;
  });
}

/// Whether the API server would refuse the resource for what a later layer may supply. There must then be such a layer.
bool is_unfinished(const Node& resource) {
  const KindInfo* kind = built_in_kind(resource["apiVersion"].text(), resource["kind"].text());
  if (kind == nullptr || kind->provenance != Provenance::BuiltIn) return false;
  const History none;
  std::vector<Finding> findings;
  const Walk walk{.stage = Stage::Unfinished};
  RuleRunner runner(walk, none, findings);
  check_types({.type = kind->type, .value = resource}, walk, none, findings, &runner);
  return std::ranges::any_of(findings, &Diagnostic::advisory, &Finding::diagnostic);
}

}  // namespace

std::vector<Finding> validate(const Catalog& catalog, const Node& original, const Node& resource,
                              const History& history, Stage stage) {
  const std::string_view api_version = resource["apiVersion"].text();
  const std::string_view kind_name = resource["kind"].text();
  const KindInfo* kind = catalog.find(api_version, kind_name);
  if (kind != nullptr && kind->provenance == Provenance::Removed) return {};

  const auto find_faults = [&](bool hides_values) {
    std::vector<Finding> findings;
    const auto walk = [&](const Type* type, std::optional<Severity> severity, bool runs_rules) {
      const Walk how{.severity = severity, .stage = stage, .hides_values = hides_values};
      RuleRunner runner(how, history, findings);
      check_types({.type = type, .value = resource, .old = same_origin(original, resource) ? original : Node()}, how,
                  history, findings, runs_rules ? &runner : nullptr);
    };
    if (kind != nullptr && kind->provenance == Provenance::BuiltIn) {
      walk(kind->type, Severity::Warning, stage != Stage::Unsent);
      return findings;
    }
    // Kubernetes' rules hold whatever schema is supplied, and those for metadata hold for every kind.
    const KindInfo* built_in = built_in_kind(api_version, kind_name);
    const bool is_served = built_in != nullptr && built_in->provenance == Provenance::BuiltIn;
    if (kind != nullptr) walk(kind->type, Severity::Error, false);
    if (stage != Stage::Unsent) walk(is_served ? built_in->type : &any_resource(), std::nullopt, true);
    return findings;
  };
  std::vector<Finding> findings = find_faults(false);
  if (findings.empty()) return findings;

  // Each of these takes a walk through the whole resource, which a valid one is spared.
  if (stage == Stage::Final && is_unfinished(original)) {
    stage = Stage::Unfinished;
    findings = find_faults(false);
  }
  if (secret::contains_secret(resource)) {
    findings = find_faults(true);
    for (Finding& finding : findings) finding.diagnostic.where.excerpt.clear();
  }
  drop_repeats(findings);
  return findings;
}

}  // namespace patchset::rules
