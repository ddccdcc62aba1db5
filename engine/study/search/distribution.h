// The distribution from which the evolution strategy draws points, and how it learns.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_DISTRIBUTION_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_DISTRIBUTION_H_

#include <span>
#include <vector>

#include "engine/random/stream.h"
#include "engine/study/search/matrix.h"
#include "engine/study/search/region.h"

namespace manyrun::search {

// Ordered variables are jointly normal, as mean + shape * z, on axes where each range runs from 0
// to
// 1. Each unordered one has a chance for each of its choices.
class Distribution {
 public:
  struct Draw {
    std::vector<double> z;
    std::vector<double> offset;  // shape * z
    Point point;                 // Not yet repaired.
  };

  Distribution(const Region& region, const Point& centre, double width);

  size_t axes() const { return axes_.size(); }
  Point Centre() const;  // Not yet repaired.
  // Appends two draws that mirror each other about the centre.
  void DrawPair(Stream& stream, std::vector<Draw>& draws) const;

  // Moves the mean towards the draws whose `utility` is positive, stretches the shape along them,
  // and favours their choices. Utilities sum to 0, and their sizes to about 1. `trust`, up to 1,
  // slows that learning where the ranking is mostly noise.
  void Learn(std::span<const Draw> draws, std::span<const double> utilities, double trust);
  void Scale(double factor);
  // Positive if the mean's recent steps went the same way, and negative if they went back and
  // forth.
  double persistence() const { return persistence_; }

  // Of the draws, for variables that are ordered.
  Matrix Covariance(const std::vector<size_t>& variables) const;
  // Whether a variable is unordered, or has levels so far apart that a draw seldom skips one.
  bool IsCoarse(size_t variable) const;
  // Whether every ordered variable is as narrow as it can get, or narrower than `width`.
  bool IsNarrowerThan(double width) const;

 private:
  struct Axis {
    size_t variable = 0;
    double least_width = 0;
    double width = 0;
  };
  struct Category {
    size_t variable = 0;
    std::vector<double> chances;
  };

  double ValueOn(const Axis& axis, double position) const;
  double PositionOn(const Axis& axis, double value) const;
  Vector Standing() const;
  void ExtendPath(Vector step, const Vector& moved, size_t draws);
  void LearnShape(std::span<const Draw> draws, std::span<const double> utilities, double trust);
  void LearnChoices(std::span<const Draw> draws, std::span<const double> utilities, double trust);

  const Region* region_;
  Point fixed_;  // Has the values of the variables that can take only one.
  std::vector<Axis> axes_;
  std::vector<Category> categories_;
  std::vector<double> mean_;
  Matrix shape_;
  double persistence_ = 0;
  std::vector<double> path_;  // The recent steps of the mean, in terms of z.
};

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_DISTRIBUTION_H_
