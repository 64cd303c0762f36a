// The floor for any tool built on libyaml: one pass over the events of each file, keeping nothing.
#include <yaml.h>

#include <cstdio>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    std::FILE* file = std::fopen(argv[i], "rb");
    yaml_parser_t parser;
    if (file == nullptr || yaml_parser_initialize(&parser) == 0) return 1;
    yaml_parser_set_input_file(&parser, file);
    for (bool more = true; more;) {
      yaml_event_t event;
      if (yaml_parser_parse(&parser, &event) == 0) return 1;
      more = event.type != YAML_STREAM_END_EVENT;
      yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    std::fclose(file);
  }
  return 0;
}
