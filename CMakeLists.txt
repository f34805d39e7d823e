cmake_minimum_required(VERSION 3.20)
project(jointdec LANGUAGES CXX)

option(JOINTDEC_WERROR "Treat warnings in our own code as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")

find_package(Threads REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
include(cmake/KenLM.cmake)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER engine_sources EXCLUDE REGEX "/cpp/bindings/")
add_library(engine STATIC ${engine_sources})
target_include_directories(engine PUBLIC cpp)
target_link_libraries(engine PUBLIC jointdec_kenlm Threads::Threads)
# Without contraction, scores and so ties come out the same on every processor.
target_compile_options(engine PUBLIC
  -Wall -Wextra -ffp-contract=off $<$<BOOL:${JOINTDEC_WERROR}>:-Werror>)

# Each folder cpp/bindings/NAME is the extension module jointdec._NAME.
file(GLOB module_files CONFIGURE_DEPENDS cpp/bindings/*/module.cpp)
foreach(module_file ${module_files})
  cmake_path(GET module_file PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  pybind11_add_module(_${name} NO_EXTRAS ${sources})
  target_link_libraries(_${name} PRIVATE engine)
  # Parsing and optimising pybind11's templates is most of the build, and none of it is hot.
  set_target_properties(_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(_${name} PRIVATE -O1)
  install(TARGETS _${name} LIBRARY DESTINATION jointdec)
endforeach()

# The fuzz targets have a build of their own, which is slow. This only checks that they compile.
if(JOINTDEC_WERROR)
  file(GLOB fuzz_sources fuzz/*.cpp)
  add_library(fuzz_targets OBJECT ${fuzz_sources})
  target_link_libraries(fuzz_targets PRIVATE engine)
  target_compile_options(fuzz_targets PRIVATE -O0)
endif()

install(DIRECTORY grammars DESTINATION jointdec)
