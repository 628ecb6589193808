# Builds the Go library, the command, and the loader's module.
find_program(GO_EXECUTABLE go HINTS /usr/local/go/bin)
if(NOT GO_EXECUTABLE)
  message(FATAL_ERROR
    "Building Rankyoke needs Go. Install it, or name it with -DGO_EXECUTABLE, or use a package (docs/installing.md).")
endif()

# A cross build runs what it has built through CMAKE_CROSSCOMPILING_EMULATOR.
set(go_target "")
if(CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(go_target GOARCH=arm64)
endif()
set(emulator ${CMAKE_CROSSCOMPILING_EMULATOR})

# gorgonia.org/cu asks for <cuda.h> and -lcuda. It gets our header and an empty archive; the stubs are in core/gpu/cuda.
set(go ${CMAKE_COMMAND} -E env CGO_ENABLED=1 GOWORK=off ${go_target} "CC=${CMAKE_C_COMPILER}"
  "CGO_CPPFLAGS=\"-I${PROJECT_SOURCE_DIR}/core/gpu/cuda/abi\""
  "CGO_CFLAGS=-O2 -Wno-deprecated-declarations"
  "CGO_LDFLAGS=\"-L${PROJECT_SOURCE_DIR}/core/gpu/cuda/abi\""
  ${GO_EXECUTABLE} build -tags cu,netgo -trimpath -buildvcs=false)

# capi/start.c explains the script. Each wrap is defined in threads.c, go_memory.c, signals.c or resident.c.
string(JOIN "," library_link_flags -Wl -soname=librankyoke.so.0
  -T,${PROJECT_SOURCE_DIR}/capi/late_start.ld --version-script=${PROJECT_SOURCE_DIR}/capi/exports.map
  --wrap=pthread_create --wrap=pthread_attr_init --wrap=sigaction --wrap=x_cgo_mmap --wrap=x_cgo_thread_start
  --wrap=crosscall2)
set(library_flags "-w -X rankyoke/core/process.Version=${PROJECT_VERSION} -extldflags '\"${library_link_flags}\"'")

# The command's wraps are in core/tool/rankyoke/limits.go.
set(command_link_flags -Wl,--wrap=pthread_create,--wrap=pthread_attr_init,--wrap=x_cgo_mmap)
set(command_flags "-w -X main.version=${PROJECT_VERSION} -extldflags ${command_link_flags}")

set(first_call ${PROJECT_BINARY_DIR}/first_call)

# Go knows what is out of date, so these always run.
add_custom_target(rankyoke_go ALL
  COMMAND ${CMAKE_COMMAND} -DGO_EXECUTABLE=${GO_EXECUTABLE} -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
    -P ${CMAKE_CURRENT_LIST_DIR}/check_go.cmake
  COMMAND ${go} -buildmode=c-shared -ldflags=${library_flags} -o ${library} ./capi
  COMMAND ${CMAKE_COMMAND} -E create_symlink librankyoke.so.0 ${PROJECT_BINARY_DIR}/lib/librankyoke.so
  COMMAND ${CMAKE_C_COMPILER} ${CMAKE_CURRENT_LIST_DIR}/first_call.c ${library} -o ${first_call}
  COMMAND ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/lib ${emulator} ${first_call}
  COMMAND ${go} -ldflags=${command_flags} -o ${command} ./core/tool/rankyoke
  COMMAND ${emulator} ${command} completion bash > ${PROJECT_BINARY_DIR}/completion.bash
  COMMAND ${emulator} ${command} completion zsh > ${PROJECT_BINARY_DIR}/completion.zsh
  COMMAND ${emulator} ${command} completion fish > ${PROJECT_BINARY_DIR}/completion.fish
  BYPRODUCTS ${library} ${command} ${first_call}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Building the library and the command"
  VERBATIM)

# The module is loaded into every process of a job, and links nothing, not even the C library.
add_library(rankyoke_audit MODULE capi/audit/audit.c capi/audit/thread_locals.c)
target_compile_options(rankyoke_audit PRIVATE -O2 -ffreestanding -fno-stack-protector -fno-sanitize=all)
target_link_options(rankyoke_audit PRIVATE -nostdlib -fno-sanitize=all -Wl,-z,defs)
set_target_properties(rankyoke_audit PROPERTIES
  C_STANDARD 11 C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/rankyoke/abi)
install(TARGETS rankyoke_audit DESTINATION lib/rankyoke/abi)
add_dependencies(rankyoke_go rankyoke_audit)
