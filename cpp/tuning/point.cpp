#include "tuning/point.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/parallel.h"

namespace jointdec::tuning {
namespace {

double log_sum(std::span<const double> values) {
  if (values.size() == 1) return values[0];
  double top = std::ranges::max(values), mass = 0;
  for (double value : values) {
    if (value > top - 30) mass += value == top ? 1 : std::exp(value - top);
  }
  return mass == 1 ? top : top + std::log(mass);
}

void add(std::span<const int32_t> statistics, double factor, std::vector<double>& sum) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += factor * statistics[i];
}

}  // namespace

struct Point::Scratch {
  std::vector<float> slopes;
  std::vector<Line> lines;
  std::vector<uint32_t> translations;
  std::vector<Curve> curves;
};

Point::Point(const Pool& pool, std::span<const double> weights, size_t threads)
    : pool_(pool), threads_(std::max<size_t>(threads, 1)), views_(pool.segments.size()) {
  for (const Segment& segment : pool.segments) {
    if (segment.candidate_count() == 0) throw Error("a segment has no candidate");
  }
  move_to(weights);
}

void Point::move_to(std::span<const double> weights) {
  std::vector<std::vector<float>> products(threads_);
  parallel_for(views_.size(), threads_, [&](size_t index, size_t worker) {
    const Segment& segment = pool_.segments[index];
    View& view = views_[index];
    segment.multiply(weights, products[worker]);
    view.terms.resize(segment.term_count());
    for (size_t term = 0; term < view.terms.size(); ++term) {
      view.terms[term] = products[worker][term] + segment.offset(term);
    }
    view.sums.resize(segment.has_sums() ? segment.candidate_count() : 0);
    for (size_t c = 0; c < view.sums.size(); ++c) {
      view.sums[c] = log_sum({view.terms.data() + segment.first_term(c),
                              view.terms.data() + segment.first_term(c + 1)});
    }
    view.winner = std::ranges::max_element(view.candidates()) - view.candidates().begin();
  });
}

std::vector<uint32_t> Point::winners() const {
  std::vector<uint32_t> translations;
  for (size_t index = 0; index < views_.size(); ++index) {
    translations.push_back(pool_.segments[index].translation(views_[index].winner));
  }
  return translations;
}

double Point::score() const {
  std::vector<double> sum(statistic_count(pool_.metric));
  for (size_t index = 0; uint32_t winner : winners()) {
    add(pool_.segments[index++].statistics(winner), 1, sum);
  }
  return metric_score(pool_.metric, sum);
}

// Most candidates stay under the present winner all along the interval, and are left out first.
void Point::envelope(size_t index, std::span<const double> direction, double low, double high,
                     Scratch& scratch, std::vector<Piece>& pieces) const {
  const Segment& segment = pool_.segments[index];
  const View& view = views_[index];
  auto& [slopes, lines, translations, curves] = scratch;
  segment.multiply(direction, slopes);
  auto line = [&](size_t term) { return Line{slopes[term], view.terms[term]}; };
  lines.resize(segment.term_count());

  if (!segment.has_sums()) {
    translations.resize(lines.size());
    double at_low = line(view.winner).at(low), at_high = line(view.winner).at(high);
    size_t kept = 0;
    for (size_t c = 0; c < lines.size(); ++c) {
      lines[kept] = line(c);
      translations[kept] = segment.translation(c);
      kept += (line(c).at(low) >= at_low) | (line(c).at(high) >= at_high);
    }
    line_envelope(std::span(lines).first(kept), low, high, pieces);
    for (Piece& piece : pieces) piece.winner = translations[piece.winner];
    return;
  }

  for (size_t term = 0; term < lines.size(); ++term) lines[term] = line(term);
  auto curve = [&](size_t c) {
    return Curve{{lines.data() + segment.first_term(c), lines.data() + segment.first_term(c + 1)},
                 segment.translation(c)};
  };
  Line floor = curve(view.winner).tangent(0);
  curves.clear();
  for (size_t c = 0; c < segment.candidate_count(); ++c) {
    // A sum moves no faster than its fastest term.
    auto [least, most] = std::ranges::minmax(curve(c).terms, {}, &Line::slope);
    auto reaches = [&](double x) {
      return view.sums[c] + std::max(least.slope * x, most.slope * x) >= floor.at(x);
    };
    if (c == view.winner || reaches(low) || reaches(high)) curves.push_back(curve(c));
  }
  curve_envelope(curves, low, high, pieces);
}

Profile Point::profile(std::span<const double> direction, double low, double high) const {
  std::vector<Scratch> scratch(threads_);
  std::vector<std::vector<Piece>> envelopes(views_.size());
  parallel_for(views_.size(), threads_, [&](size_t index, size_t worker) {
    envelope(index, direction, low, high, scratch[worker], envelopes[index]);
  });

  struct Change {
    double step;
    uint32_t segment, from, to;
  };
  std::vector<Change> changes;
  std::vector<double> sum(statistic_count(pool_.metric));
  for (uint32_t index = 0; index < envelopes.size(); ++index) {
    const std::vector<Piece>& pieces = envelopes[index];
    if (pieces.empty())
      throw Error("the scores have left the range of numbers; start from smaller weights");
    add(pool_.segments[index].statistics(pieces[0].winner), 1, sum);
    for (size_t i = 1; i < pieces.size(); ++i) {
      changes.push_back({pieces[i].begin, index, pieces[i - 1].winner, pieces[i].winner});
    }
  }
  std::ranges::sort(changes, {}, &Change::step);

  Profile profile{{low}, {}};
  for (const Change& change : changes) {
    if (change.step > profile.steps.back()) {
      profile.scores.push_back(metric_score(pool_.metric, sum));
      profile.steps.push_back(change.step);
    }
    add(pool_.segments[change.segment].statistics(change.from), -1, sum);
    add(pool_.segments[change.segment].statistics(change.to), 1, sum);
  }
  profile.scores.push_back(metric_score(pool_.metric, sum));
  profile.steps.push_back(high);
  return profile;
}

}  // namespace jointdec::tuning
