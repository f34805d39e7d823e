#include "training/context_training.h"

#include <cmath>
#include <map>
#include <numeric>

#include "base/random.h"

namespace jointdec {
namespace {

using Layer = ContextNetwork::Layer;

// The constants were chosen by cross-validation on pronunciations and historical spellings.
constexpr size_t kMostOutcomes = 40;
// A small corpus gets more passes, and then more networks, until so many positions are seen in all.
constexpr double kWantedSteps = 8e6, kFewestPasses = 3, kMostPasses = 60, kMostNetworks = 4;
constexpr float kFirstRate = 0.05, kKeptInputs = 0.7, kEmbeddingSize = 0.05;
// A position that is already predicted this well teaches nothing, and is passed over.
constexpr float kSettledLoss = 0.002;
// Only the inputs of positions with a higher loss get an embedding, which keeps the network small.
constexpr float kHardLoss = 0.1;

Layer random_layer(Random& random, float size) {
  Layer layer;
  for (float& weight : layer) weight = size * (2 * random.uniform() - 1);
  return layer;
}

void add_scaled(Layer& sum, const Layer& values, float factor) {
  for (size_t at = 0; at < sum.size(); ++at) sum[at] += factor * values[at];
}

class Trainer {
 public:
  Trainer(const Corpus& corpus, const ContextOptions& options, size_t member, size_t max_inputs)
      : corpus_(corpus), max_inputs_(max_inputs), random_(extend(options.seed, member)) {
    const TableNames& names = corpus.names();
    network.window = options.window;
    network.units.resize(names.source.size());
    for (WordId id = 0; id < names.source.size(); ++id) {
      network.unit_ids.insert(network.unit_keys.emplace_back(key_of(names.source[id])), id);
    }
    for (WordId id = 0; id < names.target.size(); ++id) {
      target_keys_.push_back(key_of(names.target[id]));
    }
    for (const std::string& unit : options.word_ends) {
      const WordId id = names.source.find(unit);
      if (id != Vocabulary::kAbsent) network.units[id].ends_word = true;
    }
  }

  // Sukhotin's algorithm: vowels are the letters that most often stand beside the other letters.
  void find_vowels() {
    std::vector<std::map<WordId, int64_t>> neighbours(network.units.size());
    std::vector<int64_t> sums(neighbours.size());
    for (size_t index = 0; index < corpus_.size(); ++index) {
      corpus_.read(index, pair_);
      for (size_t at = 1; at < pair_.source.size(); ++at) {
        const WordId a = pair_.source[at - 1], b = pair_.source[at];
        if (a == b || network.units[a].ends_word || network.units[b].ends_word) continue;
        ++neighbours[a][b], ++neighbours[b][a], ++sums[a], ++sums[b];
      }
    }
    while (!sums.empty()) {
      const size_t vowel = std::ranges::max_element(sums) - sums.begin();
      if (sums[vowel] <= 0) break;
      network.units[vowel].is_vowel = true;
      sums[vowel] = 0;
      for (const auto& [other, count] : neighbours[vowel]) sums[other] -= 2 * count;
    }
  }

  // Gives each unit its commonest outcomes, and returns the number of positions.
  size_t choose_outcomes(const Stop& stop) {
    std::vector<std::map<Key, size_t>> counts(network.units.size());
    size_t positions = 0;
    for (size_t index = 0; index < corpus_.size(); ++index) {
      stop.check();
      if (!read(index)) continue;
      for (size_t at = 0; at < outcomes_.size(); ++at) ++counts[pair_.source[at]][outcomes_[at]];
      positions += outcomes_.size();
    }
    for (size_t id = 0; id < counts.size(); ++id) {
      if (counts[id].size() < 2) continue;
      std::vector<std::pair<Key, size_t>> ranked(counts[id].begin(), counts[id].end());
      std::ranges::stable_sort(ranked, std::greater(), [](const auto& it) { return it.second; });
      std::vector<ContextNetwork::Outcome>& outcomes = network.units[id].outcomes;
      outcomes.push_back({kOtherOutcome, -1, {}});
      for (const auto& [key, count] : ranked) {
        if (outcomes.size() > kMostOutcomes) break;
        outcomes.push_back({key, static_cast<float>(std::log(count)), random_layer(random_, 0.1)});
      }
    }
    return positions;
  }

  void learn_pair(size_t index, float rate) {
    if (!read(index)) return;
    std::vector<Key> keys;
    for (WordId id : pair_.source) keys.push_back(network.unit_keys[id]);
    ContextNetwork::Inputs inputs(network, std::move(keys));
    for (size_t at = 0; at < outcomes_.size(); ++at) {
      ContextNetwork::Unit& unit = network.units[pair_.source[at]];
      if (!unit.outcomes.empty()) learn(unit, inputs.at(at), outcomes_[at], rate);
    }
  }

  Random& random() { return random_; }

  ContextNetwork network;

 private:
  // Gives false for a pair without links, which the aligner could not explain.
  bool read(size_t index) {
    corpus_.read(index, pair_);
    outcomes_.assign(pair_.source.size(), kEmptyOutcome);
    for (const auto [source, target] : pair_.links) {
      outcomes_[source] = extend(outcomes_[source], target_keys_[pair_.target[target]]);
    }
    return !pair_.links.empty();
  }

  void learn(ContextNetwork::Unit& unit, std::span<const Key> inputs, Key outcome, float rate) {
    // Dropout (Srivastava et al. 2014) keeps the network from leaning on the rare n-grams and
    // words that new text will lack.
    kept_.clear();
    Layer hidden{};
    for (Key input : inputs) {
      if (random_.uniform() > kKeptInputs) continue;
      const uint32_t id = network.input_ids.find(input);
      kept_.push_back({input, id});
      if (id != HashIndex::kAbsent) add_scaled(hidden, network.embeddings[id], 1 / kKeptInputs);
    }
    const uint64_t alive = random_.bits() | random_.bits();  // three in four of the hidden units
    static_assert(ContextNetwork::kHidden <= 64);
    for (size_t at = 0; at < hidden.size(); ++at) {
      hidden[at] = std::max(hidden[at], 0.f) * (alive >> at & 1) / 0.75f;
    }
    ContextNetwork::log_probabilities(unit, hidden, log_probabilities_);
    const size_t right = (std::ranges::find(unit.outcomes, outcome, &ContextNetwork::Outcome::key) -
                          unit.outcomes.begin()) %
                         unit.outcomes.size();
    if (-log_probabilities_[right] < kSettledLoss) return;

    Layer gradient{};
    for (size_t at = 0; at < unit.outcomes.size(); ++at) {
      const float error = (at == right) - std::exp(log_probabilities_[at]);
      if (std::abs(error) < 1e-4f) continue;
      add_scaled(gradient, unit.outcomes[at].weights, error);
      add_scaled(unit.outcomes[at].weights, hidden, rate * error);
      unit.outcomes[at].bias += rate * error;
    }
    float square = 0;
    for (size_t at = 0; at < hidden.size(); ++at) {
      gradient[at] *= hidden[at] > 0;
      square += gradient[at] * gradient[at];
    }
    const float step = rate / std::max(1.f, std::sqrt(square));
    for (auto [input, id] : kept_) {
      if (id == HashIndex::kAbsent) {
        if (-log_probabilities_[right] < kHardLoss || network.embeddings.size() >= max_inputs_)
          continue;
        id = network.input_ids.insert(input, network.embeddings.size());
        network.input_keys.push_back(input);
        network.embeddings.push_back(random_layer(random_, kEmbeddingSize));
      }
      add_scaled(network.embeddings[id], gradient, step);
    }
  }

  const Corpus& corpus_;
  const size_t max_inputs_;
  Random random_;
  std::vector<Key> target_keys_, outcomes_;
  SentencePair pair_;
  std::vector<std::pair<Key, uint32_t>> kept_;
  std::vector<float> log_probabilities_;
};

}  // namespace

ContextEnsemble train_context_ensemble(const Corpus& corpus, const ContextOptions& options,
                                       const std::function<void(double)>& advance,
                                       const Stop& stop) {
  ContextEnsemble ensemble;
  std::vector<size_t> order(corpus.size());
  std::iota(order.begin(), order.end(), 0);
  size_t inputs_left = options.max_inputs;
  for (size_t members = 1; ensemble.networks.size() < members;) {
    Trainer trainer(corpus, options, ensemble.networks.size(), inputs_left);
    trainer.find_vowels();
    const double all_passes = kWantedSteps / (trainer.choose_outcomes(stop) + 1);
    const size_t passes = std::clamp(all_passes, kFewestPasses, kMostPasses);
    members = std::clamp(all_passes / passes, 1.0, kMostNetworks);
    for (size_t pass = 0, left = passes * order.size(); pass < passes; ++pass) {
      trainer.random().shuffle(order);
      for (size_t index : order) {
        stop.check();
        trainer.learn_pair(index, kFirstRate * left-- / (passes * order.size()));
      }
      advance(1.0 / (passes * members));
    }
    inputs_left -= trainer.network.embeddings.size();
    ensemble.networks.push_back(std::move(trainer.network));
  }
  return ensemble;
}

}  // namespace jointdec
