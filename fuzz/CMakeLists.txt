# The fuzz targets, with only the sources that they need. README.md says how to run them.
cmake_minimum_required(VERSION 3.20)
project(jointdec_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)

# Only the target `lm` needs KenLM's library. The others use just its headers.
find_package(Threads REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
include("${root}/cmake/KenLM.cmake")
set_target_properties(jointdec_kenlm PROPERTIES EXCLUDE_FROM_ALL ON)

file(GLOB sources CONFIGURE_DEPENDS "${root}/cpp/base/*.cpp" "${root}/cpp/grammar/*.cpp"
  "${root}/cpp/forest/*.cpp" "${root}/cpp/models/*.cpp" "${root}/cpp/search/*.cpp"
  "${root}/cpp/decoder/*.cpp" "${root}/cpp/features/*.cpp" "${root}/cpp/extraction/*.cpp"
  "${root}/cpp/index/*.cpp")

add_compile_options(-O1 -gline-tables-only -ffp-contract=off -Wno-deprecated-declarations
                    -fno-sanitize-recover=all -fsanitize=fuzzer-no-link,address,undefined)
# Also finds an index past a vector's size, but within its capacity.
add_compile_definitions(_GLIBCXX_ASSERTIONS KENLM_MAX_ORDER=${KENLM_MAX_ORDER})
add_link_options(-fsanitize=fuzzer,address,undefined)
include_directories("${root}/cpp" SYSTEM "${kenlm_root}")

add_library(engine STATIC ${sources} exercise.cpp)
target_precompile_headers(engine PRIVATE
  <algorithm> <cmath> <deque> <functional> <map> <memory> <optional> <ranges> <sstream> <vector>)

foreach(name rules trees table index forest context features)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE engine)
endforeach()

add_executable(lm lm.cpp "${root}/cpp/lm/hashed_ngrams.cpp" "${root}/cpp/lm/language_model_file.cpp"
  "${root}/cpp/base/file_image.cpp")
target_link_libraries(lm PRIVATE jointdec_kenlm)
