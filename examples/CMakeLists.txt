forewarn_program(example-station SOURCES station.cc DEPS forewarn_station)
