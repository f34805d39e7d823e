#include "forest/ngrams.h"

#include <algorithm>

#include "forest/inside.h"
#include "forest/node_splitter.h"

namespace jointdec {
namespace {

constexpr uint32_t kContext = kNgramOrder - 1;
constexpr WordId kNoWord = UINT32_MAX;

// The first and the last words of a string, each from the outside in.
struct Ends {
  using Words = std::array<WordId, kContext>;

  Words first, last;
  uint32_t size = 0;  // up to kContext

  Ends() {
    first.fill(kNoWord);
    last.fill(kNoWord);
  }

  // Computes the ends of the string that an edge spells. For each word that may end an n-gram which
  // no tail holds whole, it calls visit(word, before, least). `before` has the preceding words, and
  // the n-gram is new only if it includes at least `least` of them.
  template <class Tail, class Visit>
  Ends(const Hypergraph& graph, const Hypergraph::Edge& edge, Tail tail, Visit visit) : Ends() {
    for (Symbol part : edge.rule->target()) {
      if (symbol::is_word(part)) {
        visit(symbol::id(part), *this, 0);
        append(symbol::id(part));
        continue;
      }
      const Ends& inner = tail(symbol::id(part));
      if (size == 0) {
        *this = inner;
        continue;
      }
      for (uint32_t at = 0; at < inner.size; ++at) {
        visit(inner.first[at], *this, at + 1);
        append(inner.first[at]);
      }
      if (inner.size == kContext) last = inner.last;
    }
    // Nothing comes before a prefix of the translation, and nothing after the whole.
    const Place::Role role = graph.place(edge.head).role;
    if (role == Place::kGlue) first.fill(kNoWord);
    if (role == Place::kGoal) *this = Ends();
  }

  void append(WordId word) {
    if (size < kContext) first[size++] = word;
    for (uint32_t at = kContext - 1; at > 0; --at) last[at] = last[at - 1];
    last[0] = word;
  }

  uint64_t key() const {
    uint64_t hash = 0;
    for (uint32_t at = 0; at < kContext; ++at) {
      hash = mix_bits(mix_bits(hash + (uint64_t{first[at]} << 32 | last[at])));
    }
    return hash;
  }
};

// Finds the n-grams that occur more than once in some derivation. Each pass over the graph tracks
// 256 n-grams, with a bit for each.
std::vector<uint32_t> repeating_ngrams(const Hypergraph& graph, const EdgeNgrams& ngrams,
                                       const Stop& stop) {
  constexpr uint32_t kWords = 4, kBlock = 64 * kWords;
  using Bits = std::array<uint64_t, kWords>;
  std::vector<uint32_t> repeating;
  std::vector<Bits> below;
  for (uint32_t base = 0; base < ngrams.all().size(); base += kBlock) {
    stop.check();
    below.assign(graph.nodes.size(), {});
    Bits twice{};
    for (EdgeId id = 0; id < graph.edges.size(); ++id) {
      Bits seen{};
      for (uint32_t ngram : ngrams.of(id)) {
        if (ngram - base >= kBlock) continue;
        const uint32_t word = (ngram - base) / 64;
        const uint64_t bit = uint64_t{1} << ngram % 64;
        twice[word] |= seen[word] & bit;
        seen[word] |= bit;
      }
      for (NodeId tail : graph.tails(graph.edges[id])) {
        for (uint32_t word = 0; word < kWords; ++word) {
          twice[word] |= seen[word] & below[tail][word];
          seen[word] |= below[tail][word];
        }
      }
      for (uint32_t word = 0; word < kWords; ++word)
        below[graph.edges[id].head][word] |= seen[word];
    }
    for (uint32_t at = 0; at < kBlock; ++at) {
      if (twice[at / 64] >> at % 64 & 1) repeating.push_back(base + at);
    }
  }
  return repeating;
}

}  // namespace

Hypergraph split_by_ends(const Hypergraph& graph, size_t limit, const Stop& stop) {
  NodeSplitter<Ends, ViterbiSemiring> splitter(
      graph, limit, stop, [&](const auto& edge, auto tail) {
        return Ends(graph, edge, tail, [](WordId, const Ends&, uint32_t) {});
      });
  const NodeId goal = splitter.parts_of(graph.goal())[0].node;
  return splitter.builder().build(goal, graph.context, graph.has_lm);
}

EdgeNgrams::EdgeNgrams(const Hypergraph& split, const Stop& stop) {
  HashIndex index;
  auto add = [&](WordId word, const Ends& before, uint32_t least) {
    uint64_t hash = mix_bits(word + uint64_t{1});
    for (uint32_t context = 0;; hash = mix_bits(hash + before.last[context++] + 1)) {
      if (context >= least) {
        ids_.push_back(index.insert(hash, ngrams_.size()));
        if (ids_.back() == ngrams_.size()) {
          Ngram& ngram = ngrams_.emplace_back(Ngram{{}, context + 1});
          std::reverse_copy(before.last.begin(), before.last.begin() + context,
                            ngram.words.begin());
          ngram.words[context] = word;
        }
      }
      if (context == before.size) return;
    }
  };
  std::vector<Ends> ends(split.nodes.size());
  for (const Hypergraph::Edge& edge : split.edges) {
    stop.check();
    auto tail = [&](uint32_t k) -> const Ends& { return ends[split.tails(edge)[k]]; };
    ends[edge.head] = Ends(split, edge, tail, add);
    starts_.push_back(ids_.size());
    if (ngrams_.size() > limits::kHypotheses || ids_.size() > 8 * limits::kEdges) {
      HypergraphBuilder::fail_too_large();
    }
  }
  repeating_ = repeating_ngrams(split, *this, stop);
}

std::vector<double> ngram_posteriors(const Distribution& distribution, const EdgeNgrams& ngrams,
                                     const Stop& stop) {
  const Hypergraph& graph = distribution.graph();
  // For an n-gram that never comes twice, the posterior is the expected count.
  const std::vector<double> edges = distribution.posteriors().edges;
  std::vector<double> posteriors(ngrams.all().size());
  for (EdgeId id = 0; id < edges.size(); ++id) {
    for (uint32_t ngram : ngrams.of(id)) posteriors[ngram] += edges[id];
  }

  // For the repeating n-grams, the posterior is 1 minus the probability that a derivation lacks the
  // n-gram. Each inside pass computes that for a block of them.
  constexpr uint32_t kBlock = 16;
  using Probabilities = std::array<double, kBlock>;
  const std::vector<uint32_t>& repeating = ngrams.repeating();
  std::vector<uint32_t> slots(posteriors.size(), UINT32_MAX);
  for (uint32_t slot = 0; slot < repeating.size(); ++slot) slots[repeating[slot]] = slot;
  std::vector<Probabilities> lacks;
  for (uint32_t base = 0; base < repeating.size(); base += kBlock) {
    stop.check();
    lacks.assign(graph.nodes.size(), {});
    for (EdgeId id = 0; id < edges.size(); ++id) {
      Probabilities probabilities;
      probabilities.fill(distribution.probability(id));
      for (NodeId tail : graph.tails(graph.edges[id])) {
        for (uint32_t at = 0; at < kBlock; ++at) probabilities[at] *= lacks[tail][at];
      }
      for (uint32_t ngram : ngrams.of(id)) {
        if (slots[ngram] - base < kBlock) probabilities[slots[ngram] - base] = 0;
      }
      for (uint32_t at = 0; at < kBlock; ++at) lacks[graph.edges[id].head][at] += probabilities[at];
    }
    for (uint32_t at = 0; at < kBlock && base + at < repeating.size(); ++at) {
      posteriors[repeating[base + at]] = std::max(0.0, 1 - lacks.back()[at]);
    }
  }
  return posteriors;
}

}  // namespace jointdec
