find_package(hwy CONFIG REQUIRED)
find_library(LIBSVM svm REQUIRED)

forewarn_library(forewarn_learners HOT
  SOURCES
    adaboost.cc bagging.cc bayes_net.cc branches.cc cut_scanner.cc decision_table.cc
    decision_tree.cc discretiser.cc feature_scan.cc fold.cc probe_grids.cc cell_tallies.cc learner.cc margin_solver.cc naive_bayes.cc
    probes.cc split_screen.cc nearest_neighbor.cc neighbor_index.cc random_forest.cc rbf_svm.cc ridor.cc row_sorter.cc
    rule_grower.cc rule_screen.cc score_sheet.cc split_scanner.cc svm.cc tree.cc vector_coding.cc vector_math.cc
  DEPS
    forewarn_table absl::cleanup absl::fixed_array absl::flat_hash_map absl::inlined_vector Eigen3::Eigen hwy::hwy
    ${LIBSVM})
# Vectors of unknown size cannot be kept in arrays. NEON serves those processors.
target_compile_definitions(forewarn_learners PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
# Lets lrint and sqrt be single instructions.
target_compile_options(forewarn_learners PRIVATE -fno-math-errno)
