#include "patchset/core/schema/walk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "patchset/core/schema/check.hpp"
#include "patchset/core/schema/formats.hpp"
#include "patchset/core/schema/near_miss.hpp"
#include "patchset/core/secret/secret.hpp"

namespace patchset::schema {
namespace {

using yaml::Node;

class Validator {
 public:
  Validator(const Walk& walk, const History& history, std::vector<Finding>& findings)
      : walk_(walk), blame_(history), findings_(findings) {}

  void inspect(const Visit& visit, ObjectRules* more_rules) {
    if (visit.type == nullptr || !visit.touched()) return;
    if (const auto fault = check_shape(*visit.type, visit.value, walk_.hides_values)) {
      if (visit.written()) report_shape(visit, *fault);
      return;
    }
    if (const Constraints* rules = visit.type->constraints) inspect_constraints(visit, *rules);
    if (!visit.value.is_collection()) return;
    inspect_children(visit, more_rules);
    if (more_rules != nullptr && !visit.type->fields.empty()) more_rules->judge(visit);
  }

 private:
  void inspect_children(const Visit& visit, ObjectRules* more_rules) {
    const Type& type = *visit.type;
    const bool has_rules = more_rules != nullptr && !type.fields.empty();
    for (Visit& child : touched_children(visit)) {
      if (visit.value.is_map()) {
        child.type = type.shape != Shape::Array ? field_type(&type, child.key.text()) : nullptr;
        if (child.type == nullptr && type.shape == Shape::Object && !type.open) report_unknown(child);
      } else if (type.shape == Shape::Array) {
        child.type = type.element;
      }
      const bool is_passed_over = has_rules && child.value.is_map() && more_rules->is_exempt(type, child.key.text());
      inspect(child, is_passed_over ? nullptr : more_rules);
    }
  }

  void inspect_constraints(const Visit& visit, const Constraints& rules) {
    if (visit.written()) inspect_value(visit, rules);
    if (visit.value.is_collection()) inspect_size(visit, rules);
    if (visit.value.is_map() && walk_.stage != Stage::Part) inspect_required(visit, rules);
    if (!rules.choices.empty()) inspect_alternatives(visit);
  }

  void inspect_value(const Visit& visit, const Constraints& rules) {
    const auto fault = check_value(rules, visit.value, walk_.hides_values);
    if (!fault) return;
    if (fault->is_of_format && asks_to_be_replaced(visit.value.text()))
      return report_unfinished(visit, blame_.value_place(visit), *fault);
    report(visit, blame_.value_place(visit), *fault);
    // The choices of an enum are often capitals themselves.
    const bool stands_in = rules.allowed.empty() && asks_to_be_replaced(visit.value.text());
    if (walk_.stage == Stage::Layer && (stands_in || is_placeholder(visit.value.text()))) leave_open();
  }

  void inspect_alternatives(const Visit& visit) {
    const auto misfit = check_alternatives(*visit.type, visit.value, visit.old, walk_.hides_values);
    if (!misfit) return;
    if (!visit.written() && check_alternatives(*visit.type, visit.old, {}, walk_.hides_values)) return;
    const std::optional<Location> where = blame_.cause(visit);
    if (!where) return;
    if (misfit->only_lacks_fields || asks_to_be_replaced(visit.value.text()))
      return report_unfinished(visit, *where, misfit->fault);
    report(visit, *where, misfit->fault);
    if (walk_.stage == Stage::Layer && visit.value.is_map()) leave_open();
  }

  void inspect_size(const Visit& visit, const Constraints& rules) {
    const auto fault = check_size(rules, visit.value, visit.value.size);
    if (!fault || (walk_.stage == Stage::Part && has_too_few(rules, visit.value))) return;
    if (visit.written()) return report(visit, blame_.key_place(visit), *fault);
    if (check_size(rules, visit.value, visit.old.size)) return;
    const bool has_grown = visit.value.size > visit.old.size;
    const std::vector<Visit> children = touched_children(visit);
    const auto is_added = [](const Visit& child) { return child.written() && child.is_new_key; };
    const auto added = std::find_if(children.rbegin(), children.rend(), is_added);
    report(visit,
           has_grown && added != children.rend() ? blame_.key_place(*added)
                                                 : blame_.history().remover(visit.value).where(),
           *fault);
  }

  void inspect_required(const Visit& visit, const Constraints& rules) {
    for (const Required& field : rules.required) {
      const auto counts = [&](const Node& value) { return field.nullable ? value.exists() : value.is_set(); };
      if (counts(visit.value[field.name])) continue;
      const Node remover = blame_.history().remover(visit.value, field.name);
      if (visit.written() ? remover.exists() : counts(visit.old[field.name])) {
        report_missing(visit, field.name, remover.where(), "removed", "leave it in place, or give it another value");
      } else if (visit.written()) {
        report_missing(visit, field.name, blame_.key_place(visit), "missing",
                       fmt::format("add {} to {}", field.name, walk_.is_of_argument ? "the argument" : "the patch"));
      }
    }
  }

  void report_missing(const Visit& map, std::string_view field, Location where, std::string_view state,
                      std::string hint) {
    add({{.where = std::move(where),
          .message = fmt::format("required field {} is {}", path_to(map, field), state),
          .hint = std::move(hint),
          .gist = gist_of(map, fmt::format("{} {}", field, state))},
         lasting_path_of(map, field),
         Finding::Subject::MissingField});
  }

  void report_unknown(const Visit& field) {
    const std::optional<Location> where = field.written() ? blame_.key_place(field) : blame_.first_written_place(field);
    if (!where) return;
    const Visit* outer = field.parent->parent;
    if (outer != nullptr && outer->value.is_list()) outer = outer->parent;
    Diagnostic unknown = unknown_field(path_to(field), field.key.text(), *field.parent->type,
                                       outer != nullptr ? outer->type : nullptr, *where);
    unknown.gist = gist_of(field, "is unknown");
    add({std::move(unknown), lasting_path_of(field), Finding::Subject::UnknownField});
  }

  void report_shape(const Visit& visit, const Fault& fault) {
    const std::string_view text = visit.value.text();
    // Flux can put a list or a map there. A fragment, though, may need to look into its argument.
    if (!walk_.is_of_argument && fill_variables(text, "") == "") return;
    report(visit, blame_.value_place(visit), fault);
    if (is_placeholder(text) || asks_to_be_replaced(text)) {
      if (walk_.stage == Stage::Layer) leave_open();
    } else if (walk_.severity) {
      findings_.back().diagnostic.is_sure_refusal = is_last_layer(walk_.stage);
    }
  }

  void report(const Visit& visit, Location where, const Fault& fault) {
    add({{.where = std::move(where),
          .message = fmt::format("{} {}", path_to(visit), fault.message),
          .hint = fault.hint,
          .gist = gist_of(visit, fault.message)},
         lasting_path_of(visit)});
  }

  /// Reports something that is missing, or a word that stands in for a value.
  void report_unfinished(const Visit& visit, Location where, const Fault& fault) {
    if (walk_.stage == Stage::Part || (walk_.is_of_argument && visit.value.is_scalar())) return;
    report(visit, std::move(where), fault);
    if (walk_.stage == Stage::Layer || walk_.stage == Stage::Unfinished) leave_open();
  }

  /// Leaves what was just reported to a later layer.
  void leave_open() {
    if (!walk_.severity) return;
    findings_.back().diagnostic.severity = Severity::Warning;
    findings_.back().diagnostic.advisory = true;
  }

  [[nodiscard]] std::string path_to(const Visit& visit, std::string_view field = {}) const {
    return path_of(visit, walk_.hides_values, field);
  }

  void add(Finding finding) {
    if (!walk_.severity) return;
    finding.diagnostic.severity = *walk_.severity;
    finding.diagnostic.code = Code::Validation;
    const bool is_open = walk_.stage == Stage::Layer && !finding.diagnostic.is_likely_typo;
    finding.diagnostic.advisory = is_open && walk_.severity == Severity::Warning;
    findings_.push_back(std::move(finding));
  }

  Walk walk_;
  Blame blame_;
  std::vector<Finding>& findings_;
};

}  // namespace

void check_types(const Visit& top, const Walk& walk, const History& history, std::vector<Finding>& findings,
                 ObjectRules* more_rules) {
  Validator(walk, history, findings).inspect(top, more_rules);
}

std::vector<Diagnostic> validate_argument(const Type& type, std::string_view name, const Node& value) {
  const History none;
  const Visit arguments;
  std::vector<Finding> findings;
  Validator({.severity = Severity::Error, .is_of_argument = true, .hides_values = secret::contains_secret(value)}, none,
            findings)
      .inspect({.parent = &arguments, .type = &type, .key = made_up_string(name), .value = value}, nullptr);
  std::vector<Diagnostic> errors;
  errors.reserve(findings.size());
  for (Finding& finding : findings) {
    errors.push_back(std::move(finding.diagnostic));
    errors.back().code = Code::InvalidArgument;
  }
  return errors;
}

}  // namespace patchset::schema
