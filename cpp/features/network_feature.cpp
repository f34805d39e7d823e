// What a system's joint networks say of a translation: two log probabilities for each direction.
#include "features/joint_scorer.h"
#include "features/kinds.h"

namespace jointdec {
namespace {

using Token = JointNetwork::Token;

class NetworkScorer final : public TranslationFeature::Scorer {
 public:
  NetworkScorer(const std::vector<JointNetwork>& networks, const ForestContext& sentence)
      : sentence_(sentence) {
    for (const JointNetwork& network : networks) {
      Member& member = members_.emplace_back(Member{network, JointScorer(network)});
      for (const std::string& word : sentence.source) {
        member.source.push_back(network.source.token(word));
      }
    }
  }

  void score(const Candidate& candidate, FeatureValues& values) override {
    for (Member& member : members_) member.target.clear();
    for (WordId word : candidate.words) {
      const uint32_t id = word_ids_.insert(mix_bits(word), members_[0].tokens.size());
      for (Member& member : members_) {
        if (id == member.tokens.size()) {
          member.tokens.push_back(member.network.target.token(sentence_.target_word(word)));
        }
        member.target.push_back(member.tokens[id]);
      }
    }
    for (size_t index = 0; Member& member : members_) {
      const auto [words, jumps] =
          member.scorer.score(member.source, member.target, candidate.links);
      values.add(index++, words);
      values.add(index++, jumps);
    }
  }

 private:
  struct Member {
    const JointNetwork& network;
    JointScorer scorer;
    std::vector<Token> source = {}, target = {};
    std::vector<Token> tokens = {};  // of the target words seen so far, by their place in word_ids_
  };

  const ForestContext& sentence_;
  std::vector<Member> members_;
  HashIndex word_ids_;
};

class NetworkFeature final : public TranslationFeature {
 public:
  explicit NetworkFeature(std::vector<JointNetwork> networks) : networks_(std::move(networks)) {}

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    for (const JointNetwork& network : networks_) {
      const std::string name = std::string(network.is_inverse ? "source" : "target") +
                               (network.is_backward ? "_backward" : "");
      names.insert(names.end(), {name, name + "_jumps"});
    }
    return names;
  }
  std::unique_ptr<Scorer> start(const ForestContext& sentence) const override {
    return std::make_unique<NetworkScorer>(networks_, sentence);
  }

 private:
  std::vector<JointNetwork> networks_;
};

}  // namespace

Feature network_feature(std::string_view stored, const std::string& file) {
  return {nullptr, std::make_shared<NetworkFeature>(read_joint_networks(stored, file))};
}

}  // namespace jointdec
