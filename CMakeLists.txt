# FetchContent looks for this file at the root. It is for the C and C++ headers alone.
cmake_minimum_required(VERSION 3.14)
project(laige LANGUAGES NONE)
add_subdirectory(c)
