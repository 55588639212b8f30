add_subdirectory(files)
add_subdirectory(simulator)
add_subdirectory(station)
