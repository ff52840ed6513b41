# SPDX-License-Identifier: GPL-2.0-only
cmake_minimum_required(VERSION 3.13)
project(user C CXX)
find_package(rawpmu 0.1 REQUIRED)

foreach(language c cpp)
  foreach(library rawpmu static)
    add_executable(count-${language}-${library} count.${language})
    target_link_libraries(count-${language}-${library} rawpmu::${library})
    target_compile_features(count-${language}-${library} PRIVATE cxx_std_17)
  endforeach()
endforeach()

add_executable(old old.cpp)
target_link_libraries(old rawpmu::jevents)
