# Chooses how far a release build optimises each layer, unless the caller has chosen a level.
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-O3")
  return()
endif()
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(options_of_core -O2)
  return()
endif()

# The core gains from having small functions inlined, and little from the costly passes of -O2. In a batch of this
# size, -O2 also stops inlining before it comes to many of them.
set(options_of_core -finline-small-functions --param=inline-unit-growth=100 -fipa-sra -foptimize-sibling-calls
  -foptimize-strlen -fstrict-aliasing -fstore-merging -fpeephole2 -falign-functions -falign-jumps -falign-loops
  -freorder-blocks-algorithm=stc)
# These two mostly wait for files and other programs.
set(options_of_project -Og)
set(options_of_commands -Og)
# GCC finds little garbage in a batch, so it first looks for any at twice this many kilobytes.
add_compile_options(--param=ggc-min-heapsize=1100000)
