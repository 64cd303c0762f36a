#include "code_owners.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <vector>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/diag/source_text.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/project/fleet/deployments.hpp"
#include "patchset/project/job/ignore.hpp"
#include "patchset/project/kustomize/store.hpp"

namespace patchset::commands::migrate {
namespace {

namespace fs = std::filesystem;

struct OwnerRule {
  Location where{};
  std::string section{};  ///< Under GitLab, the last rule of each section counts.
  std::string glob{};
  std::vector<std::string> owners{};

  /// `docs/*` stands for the files of that directory, and not for those further down.
  [[nodiscard]] bool matches(const fs::path& path) const {
    return job::is_excluded(glob, path) &&
           !(glob.ends_with("/*") && glob != "**/*" && job::is_excluded(glob, path.parent_path()));
  }
};

std::vector<OwnerRule> read_rules(const fs::path& file) {
  static const RE2 kSection(R"(\s*\^?\[([^\]]+)\](?:\[\d+\])?(.*))", RE2::Latin1);
  static const RE2 kRule(R"(\s*((?:\\.|[^\s#])(?:\\.|\S)*)(.*))", RE2::Latin1);
  const auto owners_in = [](const std::string& text) {
    std::istringstream words(text.substr(0, text.find('#')));
    return std::vector<std::string>(std::istream_iterator<std::string>(words), {});
  };
  const SourceText source(file, os::read_file(file, kMaxInputBytes));
  const std::string_view text = source.text();
  std::istringstream lines(std::string(text.substr(text.starts_with(kBom) ? kBom.size() : 0)));
  std::vector<OwnerRule> rules;
  OwnerRule section{{.file = kustomize::display_path(file)}};
  for (std::string line, pattern, rest; std::getline(lines, line);) {
    ++section.where.line;
    if (RE2::FullMatch(line, kSection, &section.section, &rest)) {
      section.owners = owners_in(rest);
    } else if (RE2::FullMatch(line, kRule, &pattern, &rest)) {
      OwnerRule& rule = rules.emplace_back(section);
      const bool is_anchored = pattern.find('/') < pattern.size() - 1;
      rule.glob = (is_anchored ? "" : "**/") + fs::path(pattern).relative_path().string();
      if (!owners_in(rest).empty()) rule.owners = owners_in(rest);
    }
  }
  return rules;
}

class CodeOwners {
 public:
  /// Gives the rules that decide who owns a file.
  std::vector<const OwnerRule*> rules_for(const std::string& path) {
    const fs::path top = fleet::top_around(path);
    const auto [found, is_new] = rules_.try_emplace(top);
    for (const char* place : {".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}) {
      if (std::error_code missing; is_new && found->second.empty() && fs::is_regular_file(top / place, missing))
        found->second = read_rules(top / place);
    }
    const fs::path below = fs::path(path).lexically_relative(top);
    std::vector<const OwnerRule*> deciding;
    for (const OwnerRule& rule : found->second) {
      if (*below.begin() == ".." || !rule.matches(below)) continue;
      std::erase_if(deciding, [&](const OwnerRule* each) { return each->section == rule.section; });
      deciding.push_back(&rule);
    }
    return deciding;
  }

 private:
  std::map<fs::path, std::vector<OwnerRule>> rules_;
};

}  // namespace

void warn_of_lost_owners(const std::map<std::string, std::set<std::string>>& fragments_of, Diagnostics& diagnostics) {
  CodeOwners code_owners;
  std::set<const OwnerRule*> reported;
  for (const auto& [file, fragments] : fragments_of) {
    for (const std::string& fragment : fragments) {
      std::set<std::string> owners;
      for (const OwnerRule* rule : code_owners.rules_for(fragment)) {
        for (const std::string& owner : rule->owners) owners.insert(lower_case(owner));
      }
      for (const OwnerRule* rule : code_owners.rules_for(file)) {
        std::vector<std::string> lost = rule->owners;
        std::erase_if(lost, [&](const std::string& owner) { return owners.contains(lower_case(owner)); });
        if (lost.empty() || !reported.insert(rule).second) continue;
        diagnostics.warn(
            Code::NotKept, rule->where,
            fmt::format("a patch goes from {} into {}, which {} {} not own", kustomize::display_path(file),
                        kustomize::display_path(fragment), fmt::join(lost, " and "), lost.size() > 1 ? "do" : "does"),
            "to keep their review of it, give the library these owners in CODEOWNERS");
      }
    }
  }
}

}  // namespace patchset::commands::migrate
