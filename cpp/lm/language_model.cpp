#include "lm/language_model.h"

#include <cmath>
#include <lm/left.hh>
#include <lm/model.hh>

#include "base/error.h"
#include "base/file_image.h"
#include "lm/hashed_ngrams.h"
#include "lm/language_model_file.h"

namespace jointdec {
namespace {

using namespace lm::ngram;

// A model is read into huge pages, which makes its probes faster and keeps it safe from whatever
// later happens to its file. Only a write-protected one above this size is mapped, so that
// processes share it.
constexpr uintmax_t kReadLimitBytes = 64 << 20;

[[noreturn]] void fail_not_finite(const std::string& name) {
  throw Error(name,
              ": the language model gives a score that is no finite number; copy or make it again");
}

// One of KenLM's own models, with the two queries that HashedNgrams adds to them.
template <class Model>
struct KenNgrams : Model {
  KenNgrams(const std::string& path, const Config& config) : Model(path.c_str(), config) {}

  WordId index(std::string_view word) const {
    return this->GetVocabulary().Index(StringPiece(word.data(), word.size()));
  }

  LanguageModel::Gain gain(WordId first, WordId second, WordId word) const {
    const State& nothing = this->NullContextState();
    const unsigned length = first == kNoWord ? 2 : 3;
    State shorter = nothing, longer, after;
    this->FullScore(nothing, second, longer);
    if (first != kNoWord) {
      shorter = longer;
      this->FullScore(nothing, first, after);
      this->FullScore(after, second, longer);
    }
    if (longer.length < length - 1) return {};
    const float without = this->FullScore(shorter, word, after).rest;
    const lm::FullScoreReturn with = this->FullScore(longer, word, after);
    if (with.ngram_length < length) return {length == 2 ? longer.backoff[0] : 0, false, false};
    return {with.rest - without, !with.independent_left, after.length == length};
  }
};

template <class Model>
class KenLanguageModel final : public LanguageModel {
 public:
  KenLanguageModel(const std::string& name, const std::string& path, const auto& details)
      : model_(path, details),
        name_(name),
        begin_sentence_(model_.index("<s>")),
        end_sentence_(model_.index("</s>")) {}

  unsigned order() const override { return model_.Order(); }

  WordId index(std::string_view word) const override {
    if (word == "<s>" || word == "</s>") return kUnknown;
    const WordId id = model_.index(word);
    constexpr size_t kLongestMarked = 64;  // in bytes; it bounds the recursion below
    if (id != kUnknown || word.size() > kLongestMarked) return id;
    // Raw text's punctuation carries the marks of jointdec/text/marks.py, which a model from
    // another toolkit does not have.
    for (const std::string_view mark : {"￭", "⇣"}) {
      if (word.starts_with(mark)) return index(word.substr(mark.size()));
      if (word.ends_with(mark)) return index(word.substr(0, word.size() - mark.size()));
    }
    return kUnknown;
  }

  WordId begin_sentence() const override { return begin_sentence_; }
  WordId end_sentence() const override { return end_sentence_; }

  Gain gain(WordId first, WordId second, WordId word) const override {
    const Gain gain = model_.gain(first, second, word);
    finite(gain.value);
    return gain;
  }

  float estimate(std::span<const Symbol> target, float floor) const override {
    float score = 0;
    State states[2];
    bool current = false;
    states[current].length = 0;
    for (Symbol part : target) {
      if (symbol::is_word(part)) {
        score += model_.FullScore(states[current], symbol::id(part), states[!current]).rest;
        if (score < floor) break;
        current = !current;
      } else {
        states[current].length = 0;
      }
    }
    return finite(score);
  }

  float join(std::span<const Symbol> target, const LmState* const* tails, Boundaries boundaries,
             LmState& joined) const override {
    RuleScore<Model> scorer(model_, joined);
    if (boundaries.begin) {
      scorer.BeginSentence();
    } else if (!target.empty() && !symbol::is_word(target[0])) {
      scorer.BeginNonTerminal(*tails[symbol::id(target[0])]);
      target = target.subspan(1);
    }
    for (Symbol part : target) {
      if (symbol::is_word(part)) {
        scorer.Terminal(symbol::id(part));
      } else {
        scorer.NonTerminal(*tails[symbol::id(part)]);
      }
    }
    if (boundaries.end) scorer.Terminal(end_sentence_);
    return finite(scorer.Finish());
  }

 private:
  // The search needs scores that it can order.
  float finite(float score) const {
    if (!std::isfinite(score)) [[unlikely]]
      fail_not_finite(name_);
    return score;
  }

  Model model_;
  std::string name_;
  WordId begin_sentence_, end_sentence_;
};

template <class Model>
std::shared_ptr<LanguageModel> open_as(const std::string& path, const std::string& name,
                                       const Config& config) {
  return std::make_shared<KenLanguageModel<KenNgrams<Model>>>(name, path, config);
}

std::shared_ptr<LanguageModel> open_model(const std::string& path, const std::string& name,
                                          const Config& config) {
  ModelType type = PROBING;
  if (RecognizeBinary(path.c_str(), type)) {
    const std::optional<HashedLayout> layout = check_kenlm_binary(path);
    // Making tags would read all of a mapped file.
    if (layout && config.load_method == util::READ) {
      return std::make_shared<KenLanguageModel<HashedNgrams>>(name, path, *layout);
    }
  }
  switch (type) {
    case PROBING:
      return open_as<ProbingModel>(path, name, config);
    case REST_PROBING:
      return open_as<RestProbingModel>(path, name, config);
    case TRIE:
      return open_as<TrieModel>(path, name, config);
    case QUANT_TRIE:
      return open_as<QuantTrieModel>(path, name, config);
    case ARRAY_TRIE:
      return open_as<ArrayTrieModel>(path, name, config);
    case QUANT_ARRAY_TRIE:
      return open_as<QuantArrayTrieModel>(path, name, config);
  }
  throw std::runtime_error("its binary type is unknown");
}

// KenLM's messages open with a line that names a C++ function, and may end with a byte offset
// in our cleaned copy of the file.
std::string cause_of(std::string message) {
  if (const size_t threw = message.find(" threw "); threw != message.npos) {
    message.erase(0, message.find('\n', threw) + 1);
  }
  message = message.substr(0, message.find(" Byte: "));
  std::ranges::replace(message, '\n', ' ');
  return message;
}

}  // namespace

std::shared_ptr<LanguageModel> LanguageModel::load(const std::string& path, const std::string& name,
                                                   const std::string& binary_path,
                                                   bool is_compact) {
  Config config;
  config.messages = nullptr;
  config.show_progress = false;
  config.unknown_missing = lm::SILENT;
  config.sentence_marker_missing = lm::SILENT;
  config.positive_log_probability = lm::SILENT;  // IRSTLM writes them; they count as 0
  // Most probes miss, and in a roomier table misses end sooner.
  config.probing_multiplier = is_compact ? 1.4 : 2;
  if (!binary_path.empty()) config.write_mmap = binary_path.c_str();
  try {
    const FileImage file(path);
    const bool is_shared = file.is_mapped() && file.bytes().size() > kReadLimitBytes;
    config.load_method = is_shared ? util::LAZY : util::READ;
    return open_model(path, name, config);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Error(name, ": cannot load the language model: ", cause_of(error.what()));
  }
}

}  // namespace jointdec
