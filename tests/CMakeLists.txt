find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_subdirectory(support)
add_subdirectory(simulator)
add_subdirectory(study)
add_subdirectory(weka)
add_subdirectory(service)
add_subdirectory(storage)
