find_package(Eigen3 CONFIG REQUIRED)

forewarn_library(forewarn_corpus
  SOURCES corpus.cc
  DEPS forewarn_calibration forewarn_common forewarn_files forewarn_known_floors forewarn_simulator
    ${ABSEIL})
target_compile_definitions(forewarn_corpus PRIVATE
  FOREWARN_DATA_SET_LIST="${CMAKE_CURRENT_SOURCE_DIR}/data_sets.tsv")

forewarn_program(study_measure
  SOURCES characteristics.cc measure_main.cc
  DEPS forewarn_calibration forewarn_common forewarn_corpus forewarn_estimation forewarn_measure
    forewarn_table Eigen3::Eigen fmt::fmt)
target_compile_definitions(study_measure PRIVATE FOREWARN_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")

forewarn_program(study_refit
  SOURCES refit_main.cc
  DEPS forewarn_calibration forewarn_common forewarn_corpus forewarn_forecast forewarn_measure
    forewarn_verdict ${ABSEIL} fmt::fmt)

add_custom_target(study
  COMMAND study_refit tables
  COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/study.py tables
    ${PROJECT_SOURCE_DIR}/docs/plots
  USES_TERMINAL)

forewarn_program(weka_agreement SOURCES weka_agreement_main.cc
  DEPS forewarn_weka fmt::fmt)

file(GLOB diagnosis_sources CONFIGURE_DEPENDS diagnosis/*.cc)
forewarn_program(diagnosis_study
  SOURCES ${diagnosis_sources}
  DEPS forewarn_calibration forewarn_campaigns forewarn_common forewarn_corpus forewarn_estimation forewarn_known_floors
    forewarn_measure forewarn_messages forewarn_statistics forewarn_table fmt::fmt)

file(GLOB labelling_sources CONFIGURE_DEPENDS labelling/*.cc)
forewarn_program(labelling_study
  SOURCES ${labelling_sources}
  DEPS forewarn_calibration forewarn_campaigns forewarn_common forewarn_corpus forewarn_estimation
    forewarn_learners forewarn_measure forewarn_messages forewarn_model forewarn_rules
    forewarn_statistics forewarn_table forewarn_verdict fmt::fmt)

forewarn_program(promise_study
  SOURCES promise_main.cc
  DEPS forewarn_calibration forewarn_campaigns forewarn_corpus forewarn_known_floors forewarn_model
    forewarn_rules forewarn_statistics forewarn_table forewarn_verdict fmt::fmt)

find_package(CLI11 CONFIG REQUIRED)
forewarn_program(challenger_study
  SOURCES challengers_main.cc
  DEPS forewarn_learners forewarn_weka ${ABSEIL} CLI11::CLI11 fmt::fmt)
