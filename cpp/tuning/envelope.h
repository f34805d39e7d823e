// Upper envelopes: which of several functions of x is highest, and where.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace jointdec::tuning {

struct Line {
  double slope;
  double intercept;
  double at(double x) const { return slope * x + intercept; }
};

// The function `winner` is highest from `begin` to the next piece's begin.
struct Piece {
  double begin;
  uint32_t winner;
};

// The envelope of lines on [low, high] (Och 2003). Of equal lines the first wins.
void line_envelope(std::span<const Line> lines, double low, double high,
                   std::vector<Piece>& pieces);

// g(x) = ln sum_k exp(terms[k].at(x)), the score of a translation with several derivations.
struct Curve {
  std::span<const Line> terms;
  // Curves with the same label count as one winner.
  uint32_t label;

  Line tangent(double x) const;
};

// The envelope of curves on [low, high], with labels as winners. It misses a winner only if its
// lead stays under kLeadTolerance, or lasts for less than kWidthTolerance of the interval.
inline constexpr double kLeadTolerance = 1e-8;
inline constexpr double kWidthTolerance = 1e-9;
void curve_envelope(std::span<const Curve> curves, double low, double high,
                    std::vector<Piece>& pieces);

}  // namespace jointdec::tuning
