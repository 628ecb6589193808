# A script that refuses any Go but the one that go.mod names. The C front patches Go's runtime, and Go itself takes
# the toolchain line for a minimum. It runs at each build, because Go may have been upgraded since CMake was.
file(STRINGS ${SOURCE_DIR}/go.mod toolchain_line REGEX "^toolchain ")
string(REPLACE "toolchain " "" tested "${toolchain_line}")
execute_process(COMMAND ${CMAKE_COMMAND} -E env GOWORK=off ${GO_EXECUTABLE} env GOVERSION
  WORKING_DIRECTORY ${SOURCE_DIR} OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT found STREQUAL tested)
  message(FATAL_ERROR "Rankyoke patches Go's runtime, and is tested with ${tested} alone, but ${GO_EXECUTABLE} is "
    "\"${found}\". Set GOTOOLCHAIN=${tested} to have Go fetch that version, or name it with -DGO_EXECUTABLE.")
endif()
