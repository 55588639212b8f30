#include "tests/studies/characteristics.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace forewarn {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

template <typename Key>
double Entropy(Row row_count, Key key) {
  std::map<uint64_t, double> shares;
  for (Row row = 0; row < row_count; ++row) shares[key(row)] += 1.0 / row_count;
  double entropy = 0;
  for (const auto& [value, share] : shares) entropy -= share * std::log2(share);
  return entropy;
}

double Deviation(const VectorXd& values) {
  return std::sqrt((values.array() - values.mean()).square().mean());
}

VectorXd SortedValues(const Column& column) {
  VectorXd values(column.sorted_rows().size());
  for (Eigen::Index i = 0; i < values.size(); ++i) {
    values[i] = column.numbers()[column.codes()[column.sorted_rows()[i]]];
  }
  return values;
}

// Each column of `scores` has a mean of 0.
double CanonicalCorrelation(const MatrixXd& scores, const Table& table) {
  if (scores.cols() == 0) return 0;
  MatrixXd sums = MatrixXd::Zero(table.class_count(), scores.cols());
  VectorXd sizes = VectorXd::Zero(table.class_count());
  for (Row row = 0; row < table.row_count(); ++row) {
    sums.row(table.labels().codes()[row]) += scores.row(row);
    ++sizes[table.labels().codes()[row]];
  }
  MatrixXd total = scores.transpose() * scores;
  total.diagonal() *= 1 + 1e-6;
  // The largest eigenvalue is the share of a linear combination's variance between the classes.
  const MatrixXd half = sizes.cwiseSqrt().cwiseInverse().asDiagonal() * sums;
  const MatrixXd shares = half * total.ldlt().solve(half.transpose());
  return std::sqrt(Eigen::SelfAdjointEigenSolver<MatrixXd>(shares).eigenvalues().maxCoeff());
}

}  // namespace

std::array<double, 7> Characterize(const Table& table) {
  const Row rows = table.row_count();
  const auto labels = table.labels().codes();
  const double class_entropy = Entropy(rows, [&](Row row) { return labels[row]; });
  double nominal = 0;
  double missing = 0;
  double with_outliers = 0;
  double information = 0;
  MatrixXd scores(rows, 0);
  for (const Column& column : table.features()) {
    const auto codes = column.codes();
    missing += std::ranges::count(codes, kMissing);
    if (!column.numeric()) {
      ++nominal;
      information +=
          class_entropy + Entropy(rows, [&](Row row) { return codes[row]; }) -
          Entropy(rows, [&](Row row) { return uint64_t{codes[row]} << 8 | labels[row]; });
    } else if (column.cardinality() > 1) {
      const VectorXd values = SortedValues(column);
      const double mean = values.mean();
      const double deviation = Deviation(values);
      const Eigen::Index tail = values.size() / 20;
      with_outliers += Deviation(values.segment(tail, values.size() - 2 * tail)) < 0.7 * deviation;
      scores.conservativeResize(rows, scores.cols() + 1);
      for (Row row = 0; row < rows; ++row) {
        scores(row, scores.cols() - 1) =
            codes[row] == kMissing ? 0 : (column.numbers()[codes[row]] - mean) / deviation;
      }
    }
  }
  const double features = table.features().size();
  return {1.0 * rows,
          nominal / features,
          missing / features / rows,
          with_outliers / std::max(1.0, features - nominal),
          class_entropy,
          information / std::max(1.0, nominal),
          CanonicalCorrelation(scores, table)};
}

}  // namespace forewarn
