find_package(Eigen3 CONFIG REQUIRED)

add_subdirectory(table)
add_subdirectory(learners)
add_subdirectory(estimation)
add_subdirectory(diagnosis)
add_subdirectory(forecast)
