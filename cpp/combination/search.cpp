#include "combination/search.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "forest/hypergraph_builder.h"
#include "forest/kbest.h"

namespace jointdec::combination {
namespace {

// In the order of the names in search.h.
enum Shared { kLm, kLmOov, kWords, kNulls, kPosterior, kKept, kEdits, kNovelBigrams };
enum OfSystem { kVotes, kBest, kBigrams, kTrigrams, kSkeleton };

// This is checked before the lattice's own limit is reached, whose message speaks of the decoder's
// options.
constexpr size_t kMaxHypotheses = limits::kHypotheses;

size_t feature(size_t system, OfSystem which) { return feature_count(system) + which; }

// The rule of a lattice edge: it adds an arc's word to its tail, or begins or ends a network.
struct Move : Rule {
  enum Kind { kBegin, kArc, kEnd } kind;
  const Network* network;
  const Arc* arc;
  Symbol parts[4];
};

// The last words of a path, as far as they affect the features of its continuations.
struct History {
  WordId older = kBoundary, last = kBoundary;

  void push(WordId word) { older = std::exchange(last, word); }
};

// A beam search from left to right, which leaves a lattice for the shared k-best lists.
class Search {
 public:
  Search(const Sentence& sentence, const SearchOptions& options, const Stop& stop)
      : sentence_(sentence), options_(options), stop_(stop) {}

  Paths run() {
    std::vector<std::pair<const Move*, std::vector<State>>> ends;
    for (const Network& network : sentence_.networks()) {
      begin(network);
      for (const Slot& slot : network.slots) advance(network, slot);
      ends.emplace_back(&make_move(Move::kEnd, network, nullptr), states_);
    }
    const NodeId goal = lattice_.add_node(0);
    for (const auto& [move, states] : ends) {
      for (const State& state : states) add_edge(goal, extend(state, *move));
    }
    const Hypergraph graph = lattice_.build(goal, nullptr, options_.lm);
    KBest kbest(graph, KBest::kDistinctStrings);
    Paths paths;
    for (size_t rank = 0; rank < options_.nbest; ++rank) {
      const auto entry = kbest.find(graph.goal(), rank, stop_);
      if (!entry) break;
      append_path(graph, kbest.derivation(*entry), paths);
    }
    return paths;
  }

 private:
  struct State {
    LmState lm{};
    History history;
    double score = 0;
    NodeId node = kNoNode;
  };
  struct Extension {
    State state;  // its node is still the tail
    const Move* move;
    double gain;
    float lm;
    uint32_t group = 0;  // of the extensions with equal states
  };

  // The next two functions report features by calling add(feature, value), so that one definition
  // yields both scores and feature vectors.
  template <class Add>
  void own_features(const Move& move, Add add) const {
    if (move.kind == Move::kBegin) {
      add(kEdits, move.network->edits);
      add(feature(move.network->skeleton, kSkeleton), 1);
    }
    if (move.kind != Move::kArc) return;
    const Arc& arc = *move.arc;
    add(arc.word == kNull ? kNulls : kWords, 1);
    add(kLmOov, move.lm_oov);
    add(kKept, arc.first_choices >> move.network->skeleton & 1);
    const double votes = std::accumulate(arc.votes.begin(), arc.votes.end(), 0.0);
    add(kPosterior, std::log(votes / sentence_.networks().size()));
    for (size_t system = 0; system < sentence_.system_count(); ++system) {
      add(feature(system, kVotes), arc.votes[system]);
      add(feature(system, kBest), arc.first_choices >> system & 1);
    }
  }

  template <class Add>
  void ngram_features(History history, WordId word, Add add) const {
    const double* bigram = sentence_.ngram_votes(kNull, history.last, word);
    if (!bigram) return add(kNovelBigrams, 1);
    const double* trigram = sentence_.ngram_votes(history.older, history.last, word);
    for (size_t system = 0; system < sentence_.system_count(); ++system) {
      add(feature(system, kBigrams), bigram[system]);
      if (trigram) add(feature(system, kTrigrams), trigram[system]);
    }
  }

  auto weighted_into(double& score) const {
    return [&](size_t id, double value) { score += options_.weights[id] * value; };
  }

  static WordId word_of(const Move& move) {
    return move.kind == Move::kArc ? move.arc->word : move.kind == Move::kEnd ? kBoundary : kNull;
  }

  const Move& make_move(Move::Kind kind, const Network& network, const Arc* arc) {
    const Symbol tail = symbol::variable(0);
    Move& move = moves_.emplace_back(Move{{}, kind, &network, arc, {tail, tail, tail, tail}});
    move.symbols = move.parts;
    move.size = kind == Move::kBegin ? 0 : 1;
    if (arc && arc->word != kNull) {
      const WordId lm_word =
          options_.lm ? options_.lm->index(sentence_.vocabulary()[arc->word]) : 0;
      move.size = 2;
      move.parts[1] = symbol::word(arc->word);
      move.parts[3] = symbol::word(lm_word);
      move.lm_oov = options_.lm && lm_word == LanguageModel::kUnknown;
    }
    own_features(move, weighted_into(move.score));
    return move;
  }

  Extension extend(const State& from, const Move& move) const {
    Extension next{from, &move, move.score, 0};
    if (const WordId word = word_of(move); word != kNull) {
      ngram_features(from.history, word, weighted_into(next.gain));
      next.state.history.push(word);
      if (options_.lm) {
        const LmState* tail = &from.lm;
        const LanguageModel::Boundaries boundaries{.end = move.kind == Move::kEnd};
        next.lm = options_.lm->join(move.lm_target(), &tail, boundaries, next.state.lm);
        next.gain += options_.weights[kLm] * next.lm;
      }
    }
    next.state.score += next.gain;
    return next;
  }

  void add_edge(NodeId head, const Extension& extension) {
    lattice_.add_edge(head, extension.move, extension.gain, {.words = extension.lm},
                      {&extension.state.node, 1});
  }

  void begin(const Network& network) {
    const Move& move = make_move(Move::kBegin, network, nullptr);
    State start{.history = {}, .score = move.score, .node = lattice_.add_node(0)};
    if (options_.lm) options_.lm->join({}, nullptr, {.begin = true}, start.lm);
    lattice_.add_edge(start.node, &move, move.score, {}, {});
    states_ = {start};
  }

  void advance(const Network& network, const Slot& slot) {
    extensions_.clear();
    groups_.clear();
    std::vector<uint32_t> leaders;  // each group's best extension
    for (const Arc& arc : slot) {
      stop_.check();
      if ((hypotheses_ += states_.size()) > kMaxHypotheses) {
        throw LimitError(concat("the search outgrew the limit of ", kMaxHypotheses, " hypotheses"),
                         "narrow the beam");
      }
      const Move& move = make_move(Move::kArc, network, &arc);
      for (const State& state : states_) {
        const auto index = static_cast<uint32_t>(extensions_.size());
        Extension& next = extensions_.emplace_back(extend(state, move));
        const auto [older, last] = next.state.history;
        const uint64_t key = mix_bits(hash_of(next.state.lm) + (uint64_t{older} << 32 | last));
        next.group = groups_.insert(key, leaders.size());
        if (next.group == leaders.size()) leaders.push_back(index);
        uint32_t& leader = leaders[next.group];
        if (next.state.score > extensions_[leader].state.score) leader = index;
      }
    }
    std::vector<NodeId> heads(leaders.size(), kNoNode);
    if (options_.beam > 0 && leaders.size() > options_.beam) {
      const auto rank = [&](uint32_t i) { return std::pair(-extensions_[i].state.score, i); };
      std::ranges::partial_sort(leaders, leaders.begin() + options_.beam, {}, rank);
      leaders.resize(options_.beam);
    }
    states_.clear();
    for (uint32_t leader : leaders) {
      states_.push_back(extensions_[leader].state);
      states_.back().node = heads[extensions_[leader].group] = lattice_.add_node(0);
    }
    for (const Extension& extension : extensions_) {
      if (heads[extension.group] != kNoNode) add_edge(heads[extension.group], extension);
    }
  }

  void append_path(const Hypergraph& graph, const Derivation& edges, Paths& paths) const {
    const size_t row = paths.features.size();
    paths.features.resize(row + options_.weights.size());
    const auto add = [&](size_t id, double value) { paths.features[row + id] += value; };
    std::string& text = paths.translations.emplace_back();
    History history;
    for (EdgeId id : edges | std::views::reverse) {
      const auto& move = static_cast<const Move&>(*graph.edges[id].rule);
      add(kLm, graph.edges[id].lm.words);
      own_features(move, add);
      const WordId word = word_of(move);
      if (word == kNull) continue;
      ngram_features(history, word, add);
      history.push(word);
      if (word != kBoundary) (text += text.empty() ? "" : " ") += sentence_.vocabulary()[word];
    }
  }

  const Sentence& sentence_;
  const SearchOptions& options_;
  const Stop& stop_;
  std::deque<Move> moves_;  // the lattice points into it
  HypergraphBuilder lattice_;
  std::vector<State> states_;
  std::vector<Extension> extensions_;
  HashIndex groups_;
  size_t hypotheses_ = 0;
};

}  // namespace

Paths search(const Sentence& sentence, const SearchOptions& options, const Stop& stop) {
  if (options.weights.size() != feature_count(sentence.system_count())) {
    throw Error("the weights are for another number of systems");
  }
  return sentence.networks().empty() ? Paths() : Search(sentence, options, stop).run();
}

}  // namespace jointdec::combination
