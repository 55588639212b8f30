// A linear support vector machine for each pair of classes.

#include <utility>
#include <vector>

#include "server/learners/kernels/margin_solver.h"
#include "server/learners/kernels/pair_votes.h"
#include "server/learners/makers.h"

namespace forewarn {
namespace {

struct PairMachine {
  void Vote(const VectorCoding& coding, size_t row_count, PairVotes& votes) const {
    for (size_t i = 0; i < row_count; ++i) votes.Add(i, earlier, later, plane.Output(coding, i));
  }

  uint8_t earlier;
  uint8_t later;
  Hyperplane plane;
};

struct SvmModel : Model {
  explicit SvmModel(const Fold& fold)
      : axes(fold), class_sizes(fold.class_sizes().begin(), fold.class_sizes().end()) {}

  Predictions Predict(TestRows test, const FitOptions& options) const override {
    VectorCoding coding;
    coding.Encode(axes, test);
    PairVotes votes(test.rows.size(), class_sizes, options);
    for (const PairMachine& machine : machines) machine.Vote(coding, test.rows.size(), votes);
    return votes.Publish();
  }

  size_t MemoryBytes() const override {
    size_t bytes = BytesOf(axes.features) + BytesOf(machines);
    for (const PairMachine& machine : machines) {
      bytes += BytesOf(machine.plane.dense_weights) + BytesOf(machine.plane.indicator_weights);
    }
    return bytes;
  }

  VectorAxes axes;
  std::vector<uint32_t> class_sizes;
  std::vector<PairMachine> machines;
};

class Svm : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    auto model = std::make_unique<SvmModel>(fold);
    TrainPairs(fold, model->axes, options,
               [&](PairMachine machine) { model->machines.push_back(std::move(machine)); });
    return model;
  }

  // Keeps one machine at a time, since there can be thousands.
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    const VectorAxes axes(fold);
    test_coding_.Encode(axes, fold.test_rows());
    PairVotes votes(fold.test().size(), fold.class_sizes(), options);
    TrainPairs(fold, axes, options, [&](const PairMachine& machine) {
      machine.Vote(test_coding_, fold.test().size(), votes);
    });
    predictions = votes.Publish();
  }

 private:
  template <typename Use>
  void TrainPairs(const Fold& fold, const VectorAxes& axes, const FitOptions& options, Use use) {
    coding_.Encode(axes, {fold.features(), fold.train()});
    members_.resize(fold.class_count());
    for (std::vector<uint32_t>& members : members_) members.clear();
    for (uint32_t i = 0; i < fold.train().size(); ++i) {
      members_[fold.label(fold.train()[i])].push_back(i);
    }
    for (uint32_t earlier = 0; earlier < fold.class_count(); ++earlier) {
      for (uint32_t later = earlier + 1; later < fold.class_count(); ++later) {
        if (members_[earlier].empty() || members_[later].empty()) continue;
        const Hyperplane& plane =
            solver_.Train(coding_, members_[earlier], members_[later], options.stop);
        if (options.stop.stop_requested()) return;
        use(PairMachine{static_cast<uint8_t>(earlier), static_cast<uint8_t>(later), plane});
      }
    }
  }

  VectorCoding coding_;
  VectorCoding test_coding_;
  MarginSolver solver_;
  // For each class, its training rows' indexes in coding_.
  std::vector<std::vector<uint32_t>> members_;
};

}  // namespace

std::unique_ptr<Learner> MakeSvm() { return std::make_unique<Svm>(); }

}  // namespace forewarn
