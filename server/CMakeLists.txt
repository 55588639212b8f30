find_package(Eigen3 CONFIG REQUIRED)

add_subdirectory(table)
