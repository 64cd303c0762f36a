cmake_minimum_required(VERSION 3.22)
project(patchset VERSION 0.2.0 DESCRIPTION "Kustomize-compatible patches for Kubernetes manifests" LANGUAGES CXX)

option(PATCHSET_TESTS "Build the tests" ON)
option(PATCHSET_STATIC "Link the program statically" OFF)
option(PATCHSET_WERROR "Treat warnings as errors" OFF)
set(PATCHSET_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports an overlap inside std::string that cannot happen (its bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_UNITY_BUILD)
  # A unity build includes each source file, so GCC takes it for a header that must not use an anonymous namespace.
  add_compile_options(-Wno-subobject-linkage)
endif()
if(PATCHSET_WERROR)
  add_compile_options(-Werror)
endif()
if(PATCHSET_SANITIZE)
  add_compile_options(-fsanitize=${PATCHSET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PATCHSET_SANITIZE})
endif()

include(cmake/Layers.cmake)
include(cmake/Optimisation.cmake)
include(cmake/Libraries.cmake)

# A large run spends nearly all of its time in the core, and hardly any in these folders of it.
set(seldom_run src/base/os src/core/compare src/core/config src/core/source)
add_layer(core src/base src/core EXCEPT ${seldom_run})
add_layer(engine src/engine ${seldom_run})
add_layer(project src/project)
add_layer(commands src/commands src/cli)
target_compile_definitions(commands PRIVATE PATCHSET_VERSION="${PROJECT_VERSION}")

# Of an inline function the linker keeps the first copy, so the best optimised layer comes first.
add_library(all_layers INTERFACE)
foreach(layer core engine project commands)
  target_link_libraries(${layer} PUBLIC patchset_libraries)
  target_compile_options(${layer} PRIVATE "$<$<CONFIG:Release>:${options_of_${layer}}>")
  target_link_libraries(all_layers INTERFACE ${layer})
  target_sources(all_layers INTERFACE $<TARGET_OBJECTS:${layer}>)
endforeach()

add_executable(patchset fn/main.cpp)
target_link_libraries(patchset PRIVATE all_layers)
if(PATCHSET_STATIC)
  target_link_options(patchset PRIVATE -static -Wl,--gc-sections)
  # A static program registers its unwind tables at the start, and the first exception then sorts them all, which takes
  # longer than a small run. The start-up code makes that call only if its weak symbol is defined, which --wrap
  # prevents. The unwinder then uses the index that the linker has sorted.
  target_link_options(patchset PRIVATE
    LINKER:--eh-frame-hdr,--wrap=__register_frame_info,--wrap=__deregister_frame_info)
endif()

include(cmake/Package.cmake)

if(PATCHSET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
