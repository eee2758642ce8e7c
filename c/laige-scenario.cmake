# laige_scenario(TARGET) names the program that laige-detcheck --build and laige-why --build are to check:
#
#   --build='cmake -B "$LAIGE_OUT.build" && cmake --build "$LAIGE_OUT.build"'
#
# CMake reads CC, CXX and the flags when it first fills a build folder, so each build has its own.
function(laige_scenario target)
  if(NOT DEFINED ENV{LAIGE_OUT})
    return()
  endif()
  # The flags of a build type come after those of the check, and would override its level of optimisation.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  if("${CMAKE_C_FLAGS_${type}} ${CMAKE_CXX_FLAGS_${type}}" MATCHES "-O")
    message(FATAL_ERROR "The build type ${CMAKE_BUILD_TYPE} overrides the flags of Laige's check. Add -DCMAKE_BUILD_TYPE=None to the command.")
  endif()
  add_custom_command(TARGET ${target} POST_BUILD COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_FILE:${target}>" "$ENV{LAIGE_OUT}" VERBATIM)
endfunction()
