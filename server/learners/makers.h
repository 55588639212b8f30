#pragma once

#include <memory>

#include "server/learners/learner.h"

// Each is defined in the file of its name.
namespace forewarn {

std::unique_ptr<Learner> MakeNaiveBayes();
std::unique_ptr<Learner> MakeDecisionTree();
std::unique_ptr<Learner> MakeNearestNeighbor();
std::unique_ptr<Learner> MakeBagging();
std::unique_ptr<Learner> MakeAdaBoost();
std::unique_ptr<Learner> MakeRandomForest();
std::unique_ptr<Learner> MakeDecisionTable();
std::unique_ptr<Learner> MakeBayesNet();
std::unique_ptr<Learner> MakeSvm();
std::unique_ptr<Learner> MakeRidor();
std::unique_ptr<Learner> MakeRbfSvm();
std::unique_ptr<Learner> MakeBoosting();
std::unique_ptr<Learner> MakeKernelMachine();

}  // namespace forewarn
