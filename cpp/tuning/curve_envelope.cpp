// Two sums of exponentials can cross several times, so equal winners at both ends of an interval
// prove nothing. But each curve is convex: it lies under its chord and over its tangents, and its
// slope only grows. That either rules a curve out of an interval, or the interval is split.
#include <algorithm>
#include <cmath>

#include "tuning/envelope.h"

namespace jointdec::tuning {
namespace {

struct Contender {
  const Curve* curve;
  Line at_low, at_high;  // its tangents at the ends of the interval
};

// Whether each term of `curve` lies under the same term of `other` on the whole interval. This
// rules out nearly parallel curves, which chords and tangents separate only after many splits.
bool under_term_by_term(const Curve& curve, const Curve& other, double low, double high) {
  return std::ranges::equal(curve.terms, other.terms, [&](const Line& a, const Line& b) {
    return a.at(low) <= b.at(low) && a.at(high) <= b.at(high);
  });
}

class Splitter {
 public:
  Splitter(double min_width, std::vector<Piece>& pieces) : min_width_(min_width), pieces_(pieces) {}

  void cover(std::vector<Contender> contenders, double low, double high) {
    const Contender left = *std::ranges::max_element(
        contenders, {}, [&](const Contender& c) { return c.at_low.at(low); });
    const Contender right = *std::ranges::max_element(
        contenders, {}, [&](const Contender& c) { return c.at_high.at(high); });

    // The envelope lies above the tangents of the winners at both ends. A curve's chord comes
    // closest to that bound at the corner where the two tangents cross.
    double turn = right.at_high.slope - left.at_low.slope;
    double corner = turn > 0 ? (left.at_low.intercept - right.at_high.intercept) / turn : low;
    corner = std::clamp(corner, low, high);
    double floor = std::max(left.at_low.at(corner), right.at_high.at(corner));
    double share = (corner - low) / (high - low);
    std::erase_if(contenders, [&](const Contender& c) {
      if (c.curve == left.curve || c.curve == right.curve) return false;
      double chord = (1 - share) * c.at_low.at(low) + share * c.at_high.at(high);
      return chord <= floor + kLeadTolerance || c.at_high.slope <= left.at_low.slope ||
             c.at_low.slope >= right.at_high.slope ||
             under_term_by_term(*c.curve, *left.curve, low, high);
    });

    uint32_t label = left.curve->label;
    if (std::ranges::all_of(contenders, [&](auto& c) { return c.curve->label == label; })) {
      return add(low, label);
    }
    bool cross_once = contenders.size() == 2 && left.curve != right.curve &&
                      right.at_low.slope >= left.at_high.slope;
    bool straight = left.at_high.slope - left.at_low.slope <= kLeadTolerance / (high - low) &&
                    right.at_high.slope - right.at_low.slope <= kLeadTolerance / (high - low);
    if (cross_once || (straight && contenders.size() == 2) || high - low <= min_width_) {
      add(low, label);
      double x = crossing(*left.curve, *right.curve, low, high, corner);
      if (x < high) add(x, right.curve->label);
      return;
    }

    double middle = std::lerp(low, high, std::clamp(share, 0.25, 0.75));
    std::vector<Contender> upper = contenders;
    for (size_t i = 0; i < contenders.size(); ++i) {
      contenders[i].at_high = upper[i].at_low = upper[i].curve->tangent(middle);
    }
    cover(std::move(contenders), low, middle);
    cover(std::move(upper), middle, high);
  }

 private:
  // Where `rising` overtakes `falling`: Newton's method, which bisects when it leaves the bracket.
  double crossing(const Curve& falling, const Curve& rising, double low, double high,
                  double x) const {
    for (int round = 0; round < 64; ++round) {
      Line a = falling.tangent(x), b = rising.tangent(x);
      (a.at(x) >= b.at(x) ? low : high) = x;
      double next = (a.intercept - b.intercept) / (b.slope - a.slope);
      if (std::abs(next - x) <= min_width_) return std::clamp(next, low, high);
      x = next > low && next < high ? next : (low + high) / 2;
      if (high - low <= min_width_) break;
    }
    return x;
  }

  void add(double begin, uint32_t label) {
    if (!pieces_.empty() && pieces_.back().begin >= begin) pieces_.pop_back();
    if (pieces_.empty() || pieces_.back().winner != label) pieces_.push_back({begin, label});
  }

  double min_width_;
  std::vector<Piece>& pieces_;
};

}  // namespace

Line Curve::tangent(double x) const {
  if (terms.size() == 1) return terms[0];
  const Line& top = *std::ranges::max_element(terms, {}, [&](auto& term) { return term.at(x); });
  double mass = 1, slope = top.slope;
  for (const Line& term : terms) {
    double behind = term.at(x) - top.at(x);
    if (&term == &top || behind < -40) continue;
    double share = std::exp(behind);
    mass += share;
    slope += share * term.slope;
  }
  if (mass == 1) return top;
  slope /= mass;
  return {slope, top.at(x) + std::log(mass) - slope * x};
}

void curve_envelope(std::span<const Curve> curves, double low, double high,
                    std::vector<Piece>& pieces) {
  pieces.clear();
  if (curves.empty()) return;
  std::vector<Contender> contenders;
  contenders.reserve(curves.size());
  for (const Curve& curve : curves) {
    contenders.push_back({&curve, curve.tangent(low), curve.tangent(high)});
  }
  Splitter(kWidthTolerance * (high - low), pieces).cover(std::move(contenders), low, high);
}

}  // namespace jointdec::tuning
