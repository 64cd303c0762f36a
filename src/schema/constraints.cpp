#include "patchset/schema/constraints.hpp"

#include <re2/re2.h>

namespace patchset::schema {

Pattern::Pattern(std::string_view text) : text_(text) {}
Pattern::~Pattern() = default;

bool Pattern::accepts(std::string_view value) const {
  std::call_once(once_, [this] { compiled_ = std::make_unique<RE2>(std::string(text_), RE2::Quiet); });
  return !compiled_->ok() || RE2::PartialMatch({value.data(), value.size()}, *compiled_);
}

}  // namespace patchset::schema
