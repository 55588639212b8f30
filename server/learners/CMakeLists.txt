find_package(hwy CONFIG REQUIRED)
find_library(LIBSVM svm REQUIRED)

forewarn_library(forewarn_learners HOT
  SOURCES
    adaboost.cc bagging.cc bayes_net.cc branches.cc cut_scanner.cc decision_table.cc
    decision_tree.cc discretiser.cc fold.cc learner.cc margin_solver.cc naive_bayes.cc
    nearest_neighbor.cc neighbor_index.cc random_forest.cc rbf_svm.cc ridor.cc row_sorter.cc
    rule_grower.cc score_sheet.cc split_scanner.cc svm.cc tree.cc vector_coding.cc vector_math.cc
  DEPS
    forewarn_table absl::cleanup absl::flat_hash_map absl::inlined_vector Eigen3::Eigen hwy::hwy
    ${LIBSVM})
