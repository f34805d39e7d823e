# Builds KenLM's query library as the target jointdec_kenlm.
#
# KenLM's release installs no headers, so we compile its source distribution. pip downloads it,
# which honours the user's package index. It stays a shared library because it is LGPL.

set(KENLM_MAX_ORDER 10 CACHE STRING "The highest order of language model that can be loaded")
set(KENLM_ARCHIVE "$ENV{KENLM_ARCHIVE}" CACHE FILEPATH "A local kenlm-0.3.0.tar.gz, for offline builds")

set(kenlm_version 0.3.0)
set(kenlm_sha256 c4628bb9fb63c8a6f9240035b8b037385cfc404cb72e933cf48878291edac1e8)
set(kenlm_root "${CMAKE_BINARY_DIR}/kenlm-${kenlm_version}")

if(NOT EXISTS "${kenlm_root}/lm/model.hh")
  set(kenlm_archive "${KENLM_ARCHIVE}")
  if(NOT kenlm_archive)
    set(kenlm_archive "${kenlm_root}.tar.gz")
    # With the hash in a requirements file, pip checks the archive before it runs its setup.py.
    file(WRITE "${CMAKE_BINARY_DIR}/kenlm.txt" "kenlm==${kenlm_version} --hash=sha256:${kenlm_sha256}\n")
    execute_process(
      COMMAND "${Python_EXECUTABLE}" -m pip download --quiet --no-deps --no-binary kenlm
              --no-build-isolation --dest "${CMAKE_BINARY_DIR}" -r "${CMAKE_BINARY_DIR}/kenlm.txt"
      RESULT_VARIABLE kenlm_status)
    if(NOT kenlm_status EQUAL 0)
      message(FATAL_ERROR "Could not download kenlm ${kenlm_version}. To build offline, set the "
                          "environment variable KENLM_ARCHIVE to a copy of kenlm-${kenlm_version}.tar.gz.")
    endif()
  endif()
  file(SHA256 "${kenlm_archive}" kenlm_found_sha256)
  if(NOT kenlm_found_sha256 STREQUAL kenlm_sha256)
    message(FATAL_ERROR "${kenlm_archive} is not the source distribution of kenlm ${kenlm_version}.")
  endif()
  file(ARCHIVE_EXTRACT INPUT "${kenlm_archive}" DESTINATION "${CMAKE_BINARY_DIR}")
endif()

file(GLOB kenlm_sources
  "${kenlm_root}/lm/*.cc" "${kenlm_root}/util/*.cc" "${kenlm_root}/util/double-conversion/*.cc")
list(FILTER kenlm_sources EXCLUDE REGEX "_(main|test)\\.cc$")

add_library(jointdec_kenlm SHARED ${kenlm_sources})
set_target_properties(jointdec_kenlm PROPERTIES CXX_STANDARD 14 CXX_VISIBILITY_PRESET default)
target_include_directories(jointdec_kenlm SYSTEM PUBLIC "${kenlm_root}")
target_compile_definitions(jointdec_kenlm PUBLIC KENLM_MAX_ORDER=${KENLM_MAX_ORDER})
target_compile_options(jointdec_kenlm PRIVATE -w)
target_link_libraries(jointdec_kenlm PRIVATE Threads::Threads)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The kenlm Python module has the same symbols, and may be loaded in the same process.
  target_link_options(jointdec_kenlm PRIVATE -Wl,-Bsymbolic-functions)
  target_compile_options(jointdec_kenlm PRIVATE -fno-semantic-interposition)
endif()

install(TARGETS jointdec_kenlm LIBRARY DESTINATION jointdec)
file(GLOB kenlm_notices "${kenlm_root}/LICENSE" "${kenlm_root}/COPYING*")
install(FILES ${kenlm_notices} DESTINATION jointdec/licenses/kenlm)
install(FILES "${kenlm_root}/util/double-conversion/LICENSE"
        DESTINATION jointdec/licenses/kenlm RENAME LICENSE.double-conversion)
