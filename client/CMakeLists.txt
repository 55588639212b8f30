add_subdirectory(simulator)
add_subdirectory(station)
