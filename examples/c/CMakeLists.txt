# The compiler matrix for CMake:
#
#   laige-detcheck --build='cmake -B "$LAIGE_OUT.build" && cmake --build "$LAIGE_OUT.build"'
#
# CMake reads CC, CFLAGS and LDFLAGS when it first fills a build folder, so each target has its own.
cmake_minimum_required(VERSION 3.14)
project(scenario C)

# A game of yours has find_package or FetchContent here.
add_subdirectory(../.. laige)

add_executable(scenario scenario.c)
target_link_libraries(scenario PRIVATE laige::laige)
laige_scenario(scenario)
