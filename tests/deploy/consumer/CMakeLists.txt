# A station's own project. It fetches Forewarn from FOREWARN_GIT_URL, or else finds it installed.
cmake_minimum_required(VERSION 3.25)
project(my_station LANGUAGES C CXX)

if(FOREWARN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(forewarn GIT_REPOSITORY ${FOREWARN_GIT_URL} GIT_TAG ${FOREWARN_GIT_TAG})
  FetchContent_MakeAvailable(forewarn)
else()
  find_package(forewarn 0.1 CONFIG REQUIRED)
endif()

add_executable(my_station station.cc)
target_link_libraries(my_station PRIVATE forewarn::station)
