# The compiler matrix for CMake:
#
#   laige-detcheck --build='cmake -B "$LAIGE_OUT.build" && cmake --build "$LAIGE_OUT.build"'
#
# CMake reads CC, CFLAGS and LDFLAGS when it first fills a build folder, so each target
# has its own. Give no CMAKE_BUILD_TYPE, whose level of optimisation would override the target's.
cmake_minimum_required(VERSION 3.13)
project(scenario C)

add_executable(scenario scenario.c)
target_include_directories(scenario PRIVATE ../../include)

if(DEFINED ENV{LAIGE_OUT})
  add_custom_command(TARGET scenario POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_FILE:scenario>" "$ENV{LAIGE_OUT}" VERBATIM)
endif()
