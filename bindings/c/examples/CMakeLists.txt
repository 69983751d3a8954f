cmake_minimum_required(VERSION 3.16)
project(pathwave_examples C CXX)

find_package(pathwave 0.1 REQUIRED)

add_executable(game_loop game_loop.c)
target_link_libraries(game_loop PRIVATE pathwave::shared)

add_executable(fleet fleet.cpp)
target_compile_features(fleet PRIVATE cxx_std_17)
target_link_libraries(fleet PRIVATE pathwave::static)
