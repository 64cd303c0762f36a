// Prints the JSON Schema of what users write.
#include "patchset/commands/common/command.hpp"
#include "patchset/commands/schema/json_schema.hpp"

namespace patchset::commands {

Command schema_command() {
  const auto kind = std::make_shared<std::string>();
  return {
      .name = "schema",
      .help = "Print the JSON Schema, for an editor or a linter",
      .flags = {{"kind", kind.get(), "PatchSet, Fragment or Library (default: any of them)", "KIND",
                 editor::described_kinds()}},
      .operand = Operand::Nothing,
      .run = [kind](const Request& /*request*/, Response& response) { response.output = editor::json_schema(*kind); }};
}

}  // namespace patchset::commands
