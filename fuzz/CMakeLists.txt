# The libFuzzer targets. A project of its own, since it needs clang and compiles only the sources under test.
cmake_minimum_required(VERSION 3.22)
project(patchset_fuzz LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "libFuzzer comes with clang: pass -DCMAKE_CXX_COMPILER=clang++, or run scripts/fuzz")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
include(${root}/cmake/Libraries.cmake)
include(${root}/cmake/Layers.cmake)
include_directories(${root}/include ${root}/tests/unit)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
set(OPTIMISE -O1 CACHE STRING "-O0 compiles sooner, where the seeds are only replayed")
add_compile_options(${OPTIMISE} -gline-tables-only -Wall -Wextra -fno-omit-frame-pointer -ffunction-sections
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

set(CMAKE_UNITY_BUILD ON)
add_layer(under_test src/base src/core src/engine/record)
target_sources(under_test PRIVATE ${root}/tests/unit/random_editor.cpp ${root}/tests/unit/random_trial.cpp)
target_link_libraries(under_test PUBLIC patchset_libraries)

foreach(name url render selector record merge places json_patch)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE under_test)
endforeach()
