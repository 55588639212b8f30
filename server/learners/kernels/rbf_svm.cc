// A support vector machine with a radial kernel, from LIBSVM (Chang and Lin 2011), set up as in
// Leite and Brazdil's study: numbers standardised, C = 1, and gamma one over the vector's length.

#include <libsvm/svm.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <vector>

#include "server/learners/kernels/pair_votes.h"
#include "server/learners/kernels/vector_coding.h"
#include "server/learners/makers.h"

namespace forewarn {
namespace {

class RbfModel : public Model {
 public:
  // LIBSVM cannot be interrupted.
  explicit RbfModel(const Fold& fold)
      : axes_(fold), class_sizes_(fold.class_sizes().begin(), fold.class_sizes().end()) {
    VectorCoding coding;
    coding.Encode(axes_, {fold.features(), fold.train()});
    Standardise(coding, fold.train().size());
    const size_t stride = coding.dense_size() + coding.set_count() + 1;
    nodes_.resize(fold.train().size() * stride);
    std::vector<svm_node*> vectors;
    std::vector<double> labels;
    for (size_t i = 0; i < fold.train().size(); ++i) {
      WriteVector(coding, i, vectors.emplace_back(&nodes_[i * stride]));
      labels.push_back(fold.label(fold.train()[i]));
    }
    const svm_problem problem = {static_cast<int>(labels.size()), labels.data(), vectors.data()};
    svm_parameter parameter = {};
    parameter.svm_type = C_SVC;
    parameter.kernel_type = RBF;
    // Each one-hot feature has one indicator that no row of the table sets.
    const size_t length = coding.dense_size() + coding.indicator_count() - coding.set_count();
    parameter.gamma = 1 / std::max<double>(length, 1);
    parameter.cache_size = 100;
    parameter.eps = 1e-3;
    parameter.C = 1;
    parameter.shrinking = 1;
    model_.reset(svm_train(&problem, &parameter));
  }

  Predictions Predict(TestRows test, const FitOptions& options) const override {
    VectorCoding coding;
    coding.Encode(axes_, test);
    std::vector<svm_node> vector(coding.dense_size() + coding.set_count() + 1);
    std::vector<double> decisions(model_->nr_class * (model_->nr_class - 1) / 2);
    PairVotes votes(test.rows.size(), class_sizes_, options);
    for (size_t i = 0; i < test.rows.size() && !options.stop.stop_requested(); ++i) {
      WriteVector(coding, i, vector.data());
      svm_predict_values(model_.get(), vector.data(), decisions.data());
      // LIBSVM orders the classes its own way, and a positive value is for the first of a pair.
      auto decision = decisions.begin();
      for (int first = 0; first < model_->nr_class; ++first) {
        for (int second = first + 1; second < model_->nr_class; ++second, ++decision) {
          const auto [earlier, later] = std::minmax(model_->label[first], model_->label[second]);
          votes.Add(i, earlier, later, later == model_->label[first] ? *decision : -*decision);
        }
      }
    }
    return votes.Publish();
  }

  size_t MemoryBytes() const override {
    return BytesOf(nodes_) + sizeof(double) * model_->l * model_->nr_class;
  }

 private:
  struct Destroy {
    void operator()(svm_model* model) const { svm_free_and_destroy_model(&model); }
  };

  void Standardise(const VectorCoding& coding, size_t row_count) {
    for (size_t axis = 0; axis < coding.dense_size(); ++axis) {
      double sum = 0;
      double squares = 0;
      for (size_t i = 0; i < row_count; ++i) {
        const double value = coding.dense(i)[axis];
        sum += value;
        squares += value * value;
      }
      const auto count = static_cast<double>(row_count);
      const double variance = (squares - sum * sum / count) / std::max(count - 1, 1.0);
      means_.push_back(sum / count);
      factors_.push_back(variance > 0 ? 1 / std::sqrt(variance) : 0);
    }
  }

  void WriteVector(const VectorCoding& coding, size_t index, svm_node* nodes) const {
    const size_t dense_size = coding.dense_size();
    for (size_t axis = 0; axis < dense_size; ++axis) {
      *nodes++ = {static_cast<int>(axis),
                  (coding.dense(index)[axis] - means_[axis]) * factors_[axis]};
    }
    for (const uint32_t indicator : coding.set(index))
      *nodes++ = {static_cast<int>(dense_size + indicator), 1};
    *nodes = {-1, 0};
  }

  VectorAxes axes_;
  std::vector<uint32_t> class_sizes_;
  // By dense axis.
  std::vector<double> means_;
  std::vector<double> factors_;
  // The training vectors, into which the model points.
  std::vector<svm_node> nodes_;
  std::unique_ptr<svm_model, Destroy> model_;
};

class RbfSvm : public Learner {
 public:
  RbfSvm() {
    static std::once_flag silenced;
    std::call_once(silenced, svm_set_print_string_function, [](const char*) {});
  }

  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& /*options*/) override {
    return std::make_unique<RbfModel>(fold);
  }
};

}  // namespace

std::unique_ptr<Learner> MakeRbfSvm() { return std::make_unique<RbfSvm>(); }

}  // namespace forewarn
