// A support vector machine with a radial kernel, from LIBSVM (Chang and Lin 2011), set up as in
// Leite and Brazdil's study: numbers standardised, C = 1, and gamma one over the vector's length.

#include <libsvm/svm.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "server/learners/kernels/pair_votes.h"
#include "server/learners/kernels/vector_coding.h"
#include "server/learners/makers.h"

namespace forewarn {
namespace {

class RbfSvm : public Learner {
 public:
  RbfSvm() {
    static std::once_flag silenced;
    std::call_once(silenced, svm_set_print_string_function, [](const char*) {});
  }

  // LIBSVM cannot be interrupted, so a stop takes effect only once training is over.
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    Encode(fold);
    std::vector<double> labels;
    for (const Row row : fold.train()) labels.push_back(fold.label(row));
    const svm_problem problem = {static_cast<int>(labels.size()), labels.data(), vectors_.data()};
    svm_parameter parameter = {};
    parameter.svm_type = C_SVC;
    parameter.kernel_type = RBF;
    parameter.gamma = 1 / std::max<double>(coding_.dense_size() + coding_.indicator_count(), 1);
    parameter.cache_size = 100;
    parameter.eps = 1e-3;
    parameter.C = 1;
    parameter.shrinking = 1;
    svm_model* model = svm_train(&problem, &parameter);
    const absl::Cleanup destroy = [&] { svm_free_and_destroy_model(&model); };

    const size_t test_size = fold.test().size();
    std::vector<double> decisions(model->nr_class * (model->nr_class - 1) / 2);
    votes_.Reset(fold, options);
    for (size_t i = 0; i < test_size && !options.stop.stop_requested(); ++i) {
      svm_predict_values(model, vectors_[labels.size() + i], decisions.data());
      // LIBSVM orders the classes its own way, and a positive value is for the first of a pair.
      auto decision = decisions.begin();
      for (int first = 0; first < model->nr_class; ++first) {
        for (int second = first + 1; second < model->nr_class; ++second, ++decision) {
          const auto [earlier, later] = std::minmax(model->label[first], model->label[second]);
          votes_.Add(i, earlier, later, later == model->label[first] ? *decision : -*decision);
        }
      }
    }
    votes_.Publish(predictions);
  }

 private:
  void Encode(const Fold& fold) {
    coding_.Encode(fold);
    const size_t train_size = fold.train().size();
    const size_t dense_size = coding_.dense_size();
    const size_t stride = dense_size + coding_.set_count() + 1;
    vectors_.resize(train_size + fold.test().size());
    nodes_.assign(vectors_.size() * stride, {-1, 0});
    for (size_t i = 0; i < vectors_.size(); ++i) {
      vectors_[i] = &nodes_[i * stride];
      std::ranges::transform(coding_.set(i), vectors_[i] + dense_size, [&](uint32_t indicator) {
        return svm_node{static_cast<int>(dense_size + indicator), 1};
      });
    }
    for (size_t axis = 0; axis < dense_size; ++axis) {
      double sum = 0;
      double squares = 0;
      for (size_t i = 0; i < train_size; ++i) {
        const double value = coding_.dense(i)[axis];
        sum += value;
        squares += value * value;
      }
      const auto count = static_cast<double>(train_size);
      const double variance = (squares - sum * sum / count) / std::max(count - 1, 1.0);
      const double factor = variance > 0 ? 1 / std::sqrt(variance) : 0;
      for (size_t i = 0; i < vectors_.size(); ++i) {
        vectors_[i][axis] = {static_cast<int>(axis),
                             (coding_.dense(i)[axis] - sum / count) * factor};
      }
    }
  }

  VectorCoding coding_;
  PairVotes votes_;
  std::vector<svm_node> nodes_;
  std::vector<svm_node*> vectors_;
};

}  // namespace

std::unique_ptr<Learner> MakeRbfSvm() { return std::make_unique<RbfSvm>(); }

}  // namespace forewarn
