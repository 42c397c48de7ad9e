# Builds the first examples against an installed Sunda:
#
#   cmake -S examples -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(first_kernel C CXX)

find_package(Sunda 0.1 REQUIRED)

add_executable(first_kernel first_kernel.cc)
target_link_libraries(first_kernel sunda::sunda)

add_executable(first_kernel_in_c first_kernel.c)
target_link_libraries(first_kernel_in_c sunda::sunda)
