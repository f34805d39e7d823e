#include "training/joint_training.h"

#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "base/error.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/vectors.h"

namespace jointdec {
namespace {

using Token = JointNetwork::Token;
using Event = JointNetwork::Event;
constexpr size_t kSlots = JointNetwork::kSlots, kEmbedding = JointNetwork::kEmbedding,
                 kHidden = JointNetwork::kHidden, kJumps = JointNetwork::kJumps;

constexpr auto kGroupOfSlot = JointNetwork::kGroupOfSlot;
constexpr size_t kInputs = JointNetwork::kGroups * kEmbedding;

inline void add_products(float* __restrict sum, const float* a, const float* b) {
  for (size_t at = 0; at < kEmbedding; ++at) sum[at] += a[at] * b[at];
}

// The constants were chosen by the loss on held-out pairs of Cherokee-English and French-Bambara.
constexpr size_t kBatch = 256, kNoise = 192;
constexpr float kLayerRate = 0.004, kGateRate = 0.01, kEmbeddingRate = 0.06;
constexpr float kLayerDecay = 0.05, kEmbeddingDecay = 0.03;
constexpr float kInputDropout = 0.1, kWordDropout = 0.06;
constexpr float kJumpShare = 0.5;  // of the loss, beside the words' 1
constexpr float kWarmUp = 0.03;    // the share of the steps in which the rates rise
constexpr float kEmbeddingSize = 0.1, kOptimiserMemory = 0.98;
// These bound the size of a network. An ending gets a token if so many rare words have it.
constexpr size_t kMostWords = 6000, kLeastCount = 2, kWordsPerEnding = 20;
// Events are shuffled within a stock of this size, so that memory does not grow with the corpus.
constexpr size_t kStock = 1 << 16;

// Gives each word of one side its token, and appends the tokens' shares.
std::vector<Token> choose_tokens(const Vocabulary& words, const std::vector<double>& counts,
                                 JointNetwork::Lexicon& lexicon, std::vector<float>& log_shares) {
  std::vector<WordId> ranked(words.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::stable_sort(ranked, std::greater(), [&](WordId id) { return counts[id]; });
  lexicon.first = log_shares.size();
  lexicon.add(JointNetwork::Lexicon::kAnyWord);
  std::map<Key, size_t> endings;
  for (WordId id : ranked) {
    if (counts[id] >= kLeastCount - 0.5 && lexicon.keys.size() < kMostWords) {
      lexicon.add(key_of(words[id]));
    } else if (const Key ending = lexicon.ending_of(words[id]);
               ++endings[ending] == kWordsPerEnding) {
      lexicon.add(ending);
    }
  }
  std::vector<Token> tokens;
  std::vector<size_t> members(lexicon.keys.size());
  for (WordId id = 0; id < words.size(); ++id) {
    ++members[tokens.emplace_back(lexicon.token(words[id])) - lexicon.first];
  }
  for (size_t count : members) log_shares.push_back(-std::log(std::max<size_t>(count, 1)));
  return tokens;
}

// RMSProp (Tieleman and Hinton 2012) with one step size for each row, and with weight decay.
class RowOptimiser {
 public:
  explicit RowOptimiser(size_t rows) : squares_(rows), masses_(rows) {}

  // The factor that gives the row's gradient a typical size of 1.
  float normaliser(size_t row, float mean_square) {
    squares_[row] = kOptimiserMemory * squares_[row] + mean_square;
    masses_[row] = kOptimiserMemory * masses_[row] + 1;
    return 1 / std::sqrt(squares_[row] / masses_[row] + 1e-10f);
  }
  void step(size_t row, float* __restrict weights, const float* __restrict gradient, size_t size,
            float rate, float decay) {
    const float factor = rate * normaliser(row, dot(gradient, gradient, size) / size);
    const float kept = 1 - rate * decay;
    for (size_t at = 0; at < size; ++at) weights[at] = kept * weights[at] + factor * gradient[at];
  }

 private:
  std::vector<float> squares_, masses_;
};

// A matrix of the network, with what training needs beside it.
struct Layer {
  Layer(Matrix& weights, Random& random) : weights(weights) {
    const float size = std::sqrt(3.f / weights.rows());
    for (float& weight : weights.values()) weight = size * (2 * random.uniform() - 1);
  }

  // From the gradient by the layer's output, gives that by its input, and changes the weights.
  void learn(const Matrix& input, const Matrix& by_output, Matrix& by_input, float rate) {
    transpose(weights, transposed);
    multiply(by_output, transposed, by_input);
    multiply_transposed(input, by_output, gradient);
    for (size_t row = 0; row < weights.rows(); ++row) {
      optimiser.step(row, weights[row], gradient[row], weights.columns(), rate, kLayerDecay);
    }
  }

  Matrix& weights;
  Matrix gradient{weights.rows(), weights.columns()}, transposed{weights.columns(), weights.rows()};
  RowOptimiser optimiser{weights.rows()};
};

// Dropout (Srivastava et al. 2014). A mask is a random stretch of one long random sequence.
class Masks {
 public:
  Masks(float dropped, Random& random) {
    for (float& value : values_) value = random.uniform() < dropped ? 0 : 1 / (1 - dropped);
  }
  const float* draw(Random& random) const { return &values_[random.bits() % kStarts]; }

 private:
  static constexpr size_t kStarts = 4096;
  std::vector<float> values_ = std::vector<float>(kStarts + kInputs);
};

// Learns from one batch after another. All gradients here point uphill on the log likelihood.
class Trainer {
 public:
  // `counts` says how often each token is predicted.
  Trainer(JointNetwork& network, const std::vector<double>& counts, Random& random)
      : network_(network), random_(random) {
    network.embeddings = Matrix(counts.size(), kEmbedding);
    for (float& weight : network.embeddings.values())
      weight = kEmbeddingSize * (2 * random.uniform() - 1);
    // Far words start with smaller gates. Random signs tell the slots of a group apart.
    for (int slot = 0; slot < static_cast<int>(kSlots); ++slot) {
      constexpr int kCentre = JointNetwork::kWindow, kLastWord = kSlots - 3;
      const int distance = slot <= 2 * kCentre ? std::abs(slot - kCentre) : kLastWord - slot;
      for (float& gate : std::span(network.gates[slot], kEmbedding)) {
        gate = distance <= 0 ? 1 : (random.bits() % 2 ? -1.f : 1.f) / distance;
      }
    }
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (Token token = 0; token < counts.size(); ++token) {
      network.biases.push_back(std::log((counts[token] + 0.5) / total));
      // Rare words are drawn as noise more often than they occur, or they would hardly be learnt.
      const size_t entries = std::ceil(4 * std::sqrt(counts[token]));
      noise_table_.insert(noise_table_.end(), entries, token);
      log_noise_.push_back(entries);
    }
    for (float& value : log_noise_) {
      value = std::log(kNoise * std::max<double>(value, 1) / noise_table_.size());
    }
  }

  // `pace` is the share of the full rates that this step takes.
  void learn(std::span<Event> batch, float pace) {
    vectorised([&](auto) {
      forward(batch);
      judge_words(batch);
      judge_jumps(batch, pace);
      backward(batch, pace);
    });
  }

 private:
  void forward(std::span<Event> batch) {
    for (size_t row = 0; row < kBatch; ++row) {
      const float* __restrict mask = input_masks_of_[row] = input_masks_.draw(random_);
      float* input = inputs_[row];
      std::fill_n(input, kInputs, 0);
      for (size_t slot = 0; slot < kSlots; ++slot) {
        Token& token = batch[row].inputs[slot];
        // A word is sometimes hidden, which teaches the network to do without unknown ones.
        if (token >= JointNetwork::kFirstWord && random_.uniform() < kWordDropout) {
          token = token < network_.target.first ? network_.source.first : network_.target.first;
        }
        add_products(input + kGroupOfSlot[slot] * kEmbedding, network_.embeddings[token],
                     network_.gates[slot]);
      }
      for (size_t at = 0; at < kInputs; ++at) input[at] *= mask[at];
      std::copy_n(network_.embeddings[batch[row].word], kEmbedding, words_[row]);
    }
    multiply(inputs_, network_.hidden, hidden_);
    for (float& value : hidden_.values()) value = (value + std::abs(value)) / 2;  // max(value, 0)
    multiply(hidden_, network_.output, outputs_);
    for (size_t row = 0; row < kBatch; ++row) {
      std::copy_n(outputs_[row], kEmbedding, queries_[row]);
    }
  }

  static float sigmoid(float x) {
    // This clamps x to ±30 without a branch, so that a loop over it is vectorised.
    const float bounded = (std::abs(x + 30) - std::abs(x - 30)) * 0.5f;
    return 1 / (1 + fast_exp(-bounded));
  }

  // Noise-contrastive estimation, with the same noise words for the whole batch (Zoph et al. 2016).
  // It makes the scores log probabilities without a sum over the vocabulary.
  void judge_words(std::span<const Event> batch) {
    std::vector<Token> noise(kNoise);
    std::vector<float> offsets(kNoise), by_bias(kNoise);
    for (size_t at = 0; at < kNoise; ++at) {
      const Token token = noise[at] = noise_table_[random_.bits() % noise_table_.size()];
      std::copy_n(network_.embeddings[token], kEmbedding, noise_[at]);
      offsets[at] = network_.biases[token] - log_noise_[token];
    }
    transpose(noise_, noise_transposed_);
    multiply(queries_, noise_transposed_, errors_);
    for (size_t row = 0; row < kBatch; ++row) {
      float* __restrict errors = errors_[row];
      const float has_word = batch[row].word != JointNetwork::kStart;
      for (size_t at = 0; at < kNoise; ++at)
        errors[at] = -has_word * sigmoid(errors[at] + offsets[at]);
      add_scaled(by_bias.data(), errors, 1, kNoise);
    }
    multiply(errors_, noise_, by_queries_);
    multiply_transposed(errors_, queries_, by_noise_);
    for (size_t at = 0; at < kNoise; ++at) {
      add_scaled(gradient_of(noise[at]), by_noise_[at], 1, kEmbedding);
      by_biases_[noise[at]] += by_bias[at];
    }
    for (size_t row = 0; row < kBatch; ++row) {
      const Token word = batch[row].word;
      if (word != JointNetwork::kStart) {
        const float score = dot(queries_[row], words_[row], kEmbedding) + network_.biases[word];
        const float error = sigmoid(log_noise_[word] - score);
        add_scaled(by_queries_[row], words_[row], error, kEmbedding);
        add_scaled(gradient_of(word), queries_[row], error, kEmbedding);
        by_biases_[word] += error;
      }
      std::copy_n(by_queries_[row], kEmbedding, by_outputs_[row]);
    }
  }

  void judge_jumps(std::span<const Event> batch, float pace) {
    multiply(words_, network_.word_jumps, jumps_);
    for (size_t row = 0; row < kBatch; ++row) {
      float* jumps = jumps_[row];
      add_scaled(jumps, outputs_[row] + kEmbedding, 1, kJumps);
      softmax(jumps, kJumps);
      jumps[batch[row].jump] -= 1;
      for (size_t at = 0; at < kJumps; ++at) jumps[at] *= -kJumpShare;
      std::copy_n(jumps, kJumps, by_outputs_[row] + kEmbedding);
    }
    word_jumps_.learn(words_, jumps_, by_words_, pace * kLayerRate);
    for (size_t row = 0; row < kBatch; ++row) {
      add_scaled(gradient_of(batch[row].word), by_words_[row], 1, kEmbedding);
    }
  }

  void backward(std::span<const Event> batch, float pace) {
    output_layer_.learn(hidden_, by_outputs_, by_hidden_, pace * kLayerRate);
    const float* __restrict hidden = hidden_[0];
    float* __restrict by_hidden = by_hidden_[0];
    for (size_t at = 0; at < kBatch * kHidden; ++at) by_hidden[at] *= hidden[at] != 0;
    hidden_layer_.learn(inputs_, by_hidden_, by_inputs_, pace * kLayerRate);
    for (size_t row = 0; row < kBatch; ++row) {
      float* __restrict by_input = by_inputs_[row];
      const float* __restrict mask = input_masks_of_[row];
      for (size_t at = 0; at < kInputs; ++at) by_input[at] *= mask[at];
      for (size_t slot = 0; slot < kSlots; ++slot) {
        const Token token = batch[row].inputs[slot];
        const float* by_group = by_input + kGroupOfSlot[slot] * kEmbedding;
        add_products(gradient_of(token), by_group, network_.gates[slot]);
        add_products(by_gates_[slot], by_group, network_.embeddings[token]);
      }
    }
    for (size_t slot = 0; slot < kSlots; ++slot) {
      gate_optimiser_.step(slot, network_.gates[slot], by_gates_[slot], kEmbedding,
                           pace * kGateRate, kLayerDecay);
    }
    std::ranges::fill(by_gates_.values(), 0);
    const float rate = pace * kEmbeddingRate;
    for (size_t at = 0; at < touched_.size(); ++at) {
      const Token token = touched_[at];
      embedding_optimiser_.step(token, network_.embeddings[token], by_embeddings_[at], kEmbedding,
                                rate, kEmbeddingDecay);
      if (const float slope = std::exchange(by_biases_[token], 0)) {
        network_.biases[token] += rate * slope * bias_optimiser_.normaliser(token, slope * slope);
      }
      places_[token] = kUntouched;
    }
    touched_.clear();
  }

  float* gradient_of(Token token) {
    if (places_[token] == kUntouched) {
      places_[token] = touched_.size();
      touched_.push_back(token);
      std::fill_n(by_embeddings_[places_[token]], kEmbedding, 0);
    }
    return by_embeddings_[places_[token]];
  }

  static constexpr uint32_t kUntouched = UINT32_MAX;

  JointNetwork& network_;
  Random& random_;
  const size_t tokens_ = network_.log_shares.size();
  Layer hidden_layer_{network_.hidden, random_}, output_layer_{network_.output, random_},
      word_jumps_{network_.word_jumps, random_};
  RowOptimiser embedding_optimiser_{tokens_}, bias_optimiser_{tokens_};
  const Masks input_masks_{kInputDropout, random_};
  std::vector<Token> noise_table_;  // a noise word is any of its entries
  std::vector<float> log_noise_;    // by token: the log of its expected count among the noise

  // For the current batch, with a row for each event. `by_x` is the gradient by x.
  std::vector<const float*> input_masks_of_ = std::vector<const float*>(kBatch);
  Matrix by_gates_{kSlots, kEmbedding};
  RowOptimiser gate_optimiser_{kSlots};
  Matrix inputs_{kBatch, kInputs}, by_inputs_ = inputs_;
  Matrix hidden_{kBatch, kHidden}, by_hidden_ = hidden_;
  Matrix outputs_{kBatch, kEmbedding + kJumps}, by_outputs_ = outputs_;
  Matrix queries_{kBatch, kEmbedding}, by_queries_ = queries_;
  Matrix words_{kBatch, kEmbedding}, by_words_ = words_;
  Matrix jumps_{kBatch, kJumps}, errors_{kBatch, kNoise};
  Matrix noise_{kNoise, kEmbedding}, by_noise_ = noise_, noise_transposed_{kEmbedding, kNoise};
  // The tokens that the batch has a gradient for, and each token's place among them.
  std::vector<Token> touched_;
  std::vector<uint32_t> places_ = std::vector<uint32_t>(tokens_, kUntouched);
  Matrix by_embeddings_{kBatch * (kSlots + 1) + kNoise, kEmbedding};
  std::vector<float> by_biases_ = std::vector<float>(tokens_);
};

void train(JointNetwork& network, const Corpus& corpus, const JointOptions& options,
           const std::function<void(double)>& advance, const Stop& stop) {
  const TableNames& names = corpus.names();
  std::vector<double> source_counts(names.source.size()), target_counts(names.target.size());
  std::vector<size_t> order;
  SentencePair pair;
  for (size_t index = 0; index < corpus.size(); ++index) {
    corpus.read(index, pair);
    if (pair.links.empty()) continue;
    order.push_back(index);
    for (WordId id : pair.source) source_counts[id] += 1.0 / options.copies;
    for (WordId id : pair.target) target_counts[id] += 1.0 / options.copies;
  }
  if (order.empty()) throw Error("no sentence pair has word links; check the links");
  std::vector<float>& shares = network.log_shares;
  shares.resize(JointNetwork::kFirstWord);
  const auto source_tokens = choose_tokens(names.source, source_counts, network.source, shares);
  const auto target_tokens = choose_tokens(names.target, target_counts, network.target, shares);
  std::vector<double> counts(shares.size());
  const auto& predicted = network.is_inverse ? source_counts : target_counts;
  for (WordId id = 0; id < predicted.size(); ++id) {
    counts[(network.is_inverse ? source_tokens : target_tokens)[id]] += predicted[id];
  }

  Random random(extend(options.seed, network.is_inverse));
  Trainer trainer(network, counts, random);
  std::vector<Event> stock;
  const size_t batches = options.steps / kBatch;
  for (size_t done = 0, next = order.size(); done < batches;) {
    while (stock.size() < kStock) {
      if (next == order.size()) random.shuffle(order), next = 0;
      corpus.read(order[next++], pair);
      for (WordId& id : pair.source) id = source_tokens[id];
      for (WordId& id : pair.target) id = target_tokens[id];
      network.append_events(pair.source, pair.target, pair.links, stock);
    }
    random.shuffle(stock);
    const size_t before = done;
    for (; stock.size() >= kBatch && done < batches; ++done) {
      stop.check();
      const float progress = (done + 1.f) / (batches + 1);
      trainer.learn(std::span(stock).last(kBatch), std::min(progress / kWarmUp, 1 - progress));
      stock.resize(stock.size() - kBatch);
    }
    advance(static_cast<double>(done - before) / batches);
  }
}

}  // namespace

std::vector<JointNetwork> train_joint_networks(const Corpus& corpus, const JointOptions& options,
                                               const std::function<void(double)>& advance,
                                               const Stop& stop) {
  std::vector<JointNetwork> networks(2);
  networks[0].is_inverse = networks[1].is_backward = true;
  std::mutex mutex;
  auto advance_one = [&](double part) {
    const std::lock_guard lock(mutex);
    advance(part / networks.size());
  };
  parallel_for(networks.size(), options.threads, [&](size_t index, size_t) {
    train(networks[index], corpus, options, advance_one, stop);
  });
  return networks;
}

}  // namespace jointdec
