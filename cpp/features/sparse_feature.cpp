// Indicator features for linked pairs of words, inserted and deleted words, output words and
// bigrams, and the shapes of rules (Chiang, Knight and Wang 2009; Hopkins and May 2011).
#include "features/kinds.h"

namespace jointdec {
namespace {

class SparseScorer final : public TranslationFeature::Scorer {
 public:
  void score(const Candidate& candidate, FeatureValues& values) override {
    const ForestContext& sentence = *candidate.graph.context;
    auto target = [&](size_t at) { return sentence.target_word(candidate.words[at]); };
    std::vector<bool> is_translated(sentence.source.size()), is_linked(candidate.words.size());
    for (const auto [from, to] : candidate.links) {
      values.count({"pair", sentence.source[from], target(to)});
      is_translated[from] = is_linked[to] = true;
    }
    for (size_t at = 0; at < is_translated.size(); ++at) {
      if (!is_translated[at]) values.count({"deleted", sentence.source[at]});
    }
    for (size_t at = 0; at < is_linked.size(); ++at) {
      if (!is_linked[at]) values.count({"inserted", target(at)});
      values.count({"word", target(at)});
      if (at > 0) values.count({"bigram", target(at - 1), target(at)});
    }
    for (EdgeId id : candidate.derivation) count_shape(candidate.graph, id, values);
  }

 private:
  // A shape has `w` for each run of words, and a number for each gap, as in `w1w2 2w1`.
  static void count_shape(const Hypergraph& graph, EdgeId id, FeatureValues& values) {
    const Hypergraph::Edge& edge = graph.edges[id];
    const RuleOrigin& origin = *edge.rule->origin;
    if (origin.kind != RuleKind::kTable) return;
    std::string source, target;
    const Span span = graph.place(edge.head).span;
    uint32_t at = span.begin;
    for (uint32_t gap = 0; NodeId tail : graph.tails(edge)) {
      if (at < graph.place(tail).span.begin) source += 'w';
      source += std::to_string(++gap);
      at = graph.place(tail).span.end;
    }
    if (at < span.end) source += 'w';
    for (Symbol part : edge.rule->target()) {
      if (!symbol::is_word(part)) {
        target += std::to_string(symbol::id(part) + 1);
      } else if (!target.ends_with('w')) {
        target += 'w';
      }
    }
    values.count({"shape", graph.context->run->models[origin.model], source, target});
  }
};

class SparseFeature final : public TranslationFeature {
 public:
  std::vector<std::string> names() const override { return {}; }
  std::unique_ptr<Scorer> start(const ForestContext&) const override {
    return std::make_unique<SparseScorer>();
  }
};

}  // namespace

Feature sparse_feature(std::string_view, const std::string&) {
  return {nullptr, std::make_shared<SparseFeature>()};
}

}  // namespace jointdec
