// Says what the edits since a commit do to one consumer.
#pragma once

#include <string>

#include "patchset/commands/impact/verdict.hpp"
#include "patchset/project/fleet/earlier_copy.hpp"

namespace patchset::commands::impact {

/// This is a consumer at the commit, or in the work tree.
struct ConsumerVersion {
  const Deployable* deployable = nullptr;  ///< This is null if it is not deployed there.
  const fleet::Checkouts* checkouts = nullptr;
  const kustomize::BuildSettings* settings = nullptr;
};

struct EditedConsumer {
  std::string path{};
  ConsumerVersion before{};  ///< It lies in the earlier copy.
  ConsumerVersion after{};
};

/// Reports every fault in the verdict, and throws none.
[[nodiscard]] Verdict judge_edit(const EditedConsumer& consumer, const fleet::EarlierCopy& copy,
                                 source::Sources& sources);

}  // namespace patchset::commands::impact
