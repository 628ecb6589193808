# This folder may be reached through a link, as in the Debian package.
get_filename_component(_rankyoke "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_rankyoke "${_rankyoke}/../../.." ABSOLUTE)
set(_rankyoke_scope "")
include("${CMAKE_CURRENT_LIST_DIR}/RankyokeTargets.cmake")
