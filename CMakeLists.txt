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
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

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
include(cmake/Libraries.cmake)

add_layers(patchset_engine src/base src/core src/engine)
target_link_libraries(patchset_engine PUBLIC patchset_libraries)

# These layers mostly wait for files and other programs, so more optimisation would only slow the build.
add_layers(patchset_commands src/project src/commands src/cli)
target_link_libraries(patchset_commands PUBLIC patchset_engine)
target_compile_options(patchset_commands PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(src/cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS PATCHSET_VERSION="${PROJECT_VERSION}")

add_executable(patchset fn/main.cpp)
target_link_libraries(patchset PRIVATE patchset_commands)
if(PATCHSET_STATIC)
  target_link_options(patchset PRIVATE -static -Wl,--gc-sections)
endif()

include(cmake/Package.cmake)

if(PATCHSET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
