// A linear support vector machine for each pair of classes.

#include <vector>

#include "server/learners/kernels/margin_solver.h"
#include "server/learners/kernels/pair_votes.h"
#include "server/learners/makers.h"

namespace forewarn {
namespace {

class Svm : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    coding_.Encode(fold);
    members_.resize(fold.class_count());
    for (std::vector<uint32_t>& members : members_) members.clear();
    for (uint32_t i = 0; i < fold.train().size(); ++i) {
      members_[fold.label(fold.train()[i])].push_back(i);
    }
    votes_.Reset(fold, options);
    for (uint32_t earlier = 0; earlier < fold.class_count(); ++earlier) {
      for (uint32_t later = earlier + 1; later < fold.class_count(); ++later) {
        if (members_[earlier].empty() || members_[later].empty()) continue;
        solver_.Train(coding_, members_[earlier], members_[later], options.stop);
        if (options.stop.stop_requested()) return;
        for (size_t i = 0; i < fold.test().size(); ++i) {
          votes_.Add(i, earlier, later, solver_.Output(fold.train().size() + i));
        }
      }
    }
    votes_.Publish(predictions);
  }

 private:
  VectorCoding coding_;
  MarginSolver solver_;
  PairVotes votes_;
  // For each class, its training rows' indexes in coding_.
  std::vector<std::vector<uint32_t>> members_;
};

}  // namespace

std::unique_ptr<Learner> MakeSvm() { return std::make_unique<Svm>(); }

}  // namespace forewarn
