# Chooses how far a release build optimises each layer, in the place of CMake's own -O3. Any other level that the
# caller has chosen stays.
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
if(NOT CMAKE_UNITY_BUILD OR NOT PATCHSET_BATCH STREQUAL "layer")
  return()
endif()

# GCC finds little garbage in a large batch, so it first looks for any at twice this many kilobytes.
foreach(layer core engine project commands)
  list(APPEND options_of_${layer} --param=ggc-min-heapsize=1100000)
endforeach()
cmake_host_system_information(RESULT mebibytes QUERY TOTAL_PHYSICAL_MEMORY)
math(EXPR batches_at_once "(${mebibytes} - 1000) / 2600")
if(batches_at_once LESS 1)
  set(batches_at_once 1)
endif()
set_property(GLOBAL PROPERTY JOB_POOLS batches=${batches_at_once})
set(CMAKE_JOB_POOL_COMPILE batches)
