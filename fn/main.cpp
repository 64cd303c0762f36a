#include "patchset/cli/main.hpp"

int main(int argc, char** argv) { return patchset::cli::main(argc, argv); }
