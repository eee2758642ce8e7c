add_library(laige INTERFACE)
add_library(laige::laige ALIAS laige)
target_include_directories(laige INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
include(laige-scenario.cmake)

# A game that fetches Laige must not install its headers.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  install(FILES ../include/laige.h ../include/laige.hpp DESTINATION include)
  install(FILES laige-config.cmake laige-scenario.cmake DESTINATION share/cmake/laige)
  install(TARGETS laige EXPORT laige-targets)
  install(EXPORT laige-targets NAMESPACE laige:: DESTINATION share/cmake/laige)
endif()
