include("${CMAKE_CURRENT_LIST_DIR}/laige-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/laige-scenario.cmake")
