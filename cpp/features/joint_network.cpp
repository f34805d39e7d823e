#include "features/joint_network.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "features/stored_weights.h"
#include "grammar/bytes.h"

namespace jointdec {
namespace {

using Token = JointNetwork::Token;

constexpr int kEndingLetters = 2, kMostNetworks = 4;
constexpr int kCoverageReach = 3;  // on either side of the link, which with one more makes 8 bits
constexpr float kLargestWeight = 100;  // so that no sum of a damaged file overflows
constexpr uint32_t kEndJump = 0, kNoJump = 1;

// Short jumps have a class each, and longer ones share theirs.
uint32_t jump_class(int distance) {
  constexpr int kLongestShort = 7, kLongest = 14, kStay = 16;
  int size = std::abs(distance);
  if (size > kLongestShort)
    size = std::min(kLongestShort + (size - kLongestShort + 2) / 3, kLongest);
  return kStay + (distance < 0 ? -size : size);
}

void put_matrix(std::string& out, const Matrix& matrix) {
  for (size_t row = 0; row < matrix.rows(); ++row) {
    put_weights(out, {matrix[row], matrix.columns()});
  }
}

void read_matrix(ByteReader& reader, Matrix& matrix) {
  for (size_t row = 0; row < matrix.rows(); ++row) {
    read_weights(reader, kLargestWeight, {matrix[row], matrix.columns()});
  }
}

JointNetwork read_network(ByteReader& reader) {
  JointNetwork network;
  network.is_inverse = reader.below(2);
  network.is_backward = reader.below(2);
  Token tokens = JointNetwork::kFirstWord;
  for (JointNetwork::Lexicon* lexicon : {&network.source, &network.target}) {
    const uint32_t count = reader.below(reader.rest().size() / JointNetwork::kEmbedding);
    reader.require(count > 0);
    lexicon->first = std::exchange(tokens, tokens + count);
    while (lexicon->keys.size() < count) lexicon->add(reader.fixed<Key>());
  }
  for (Token token = 0; token < tokens; ++token) {
    network.biases.push_back(read_weight(reader, kLargestWeight));
    network.log_shares.push_back(read_weight(reader, kLargestWeight));
  }
  network.embeddings = Matrix(tokens, JointNetwork::kEmbedding);
  for (Matrix* each : {&network.embeddings, &network.gates, &network.hidden, &network.output,
                       &network.word_jumps}) {
    read_matrix(reader, *each);
  }
  return network;
}

}  // namespace

Key JointNetwork::Lexicon::ending_of(std::string_view word) {
  size_t start = word.size();
  for (int letters = 0; start > 0 && letters < kEndingLetters;) {
    letters += (word[--start] & 0xc0) != 0x80;  // a letter starts at any other byte of UTF-8
  }
  return extend(key_of(word.substr(start)), 0);
}

Token JointNetwork::Lexicon::token(std::string_view word) const {
  Token found = tokens.find(key_of(word));
  if (found == HashIndex::kAbsent) found = tokens.find(ending_of(word));
  return found == HashIndex::kAbsent ? first : found;
}

void JointNetwork::append_events(std::span<const Token> source, std::span<const Token> target,
                                 std::span<const WordLink> links,
                                 std::vector<Event>& events) const {
  const std::span<const Token> given = is_inverse ? target : source;
  const std::span<const Token> predicted = is_inverse ? source : target;
  const int given_size = given.size(), size = predicted.size();
  // All positions below count in the order of reading.
  auto turned = [&](int at, int length) { return is_backward ? length - 1 - at : at; };

  std::vector<std::pair<int, int>> linked;  // a predicted position and a given one
  linked.reserve(links.size());
  for (auto [from, to] : links) {
    if (is_inverse) std::swap(from, to);
    linked.emplace_back(turned(to, size), turned(from, given_size));
  }
  std::ranges::sort(linked);

  std::vector<char> covered(given_size + 2 * kCoverageReach + 2);
  auto is_covered = [&](int at) -> char& { return covered[at + kCoverageReach + 1]; };
  int centre = -1, first_open = 0;
  uint32_t last_jump = kNoJump;
  auto next = linked.begin();
  for (int at = -1; at < size; ++at) {
    Event& event = events.emplace_back();
    auto input = event.inputs.begin();
    for (int place = centre - kWindow; place <= centre + kWindow; ++place) {
      *input++ = place < 0            ? kBefore
                 : place < given_size ? given[turned(place, given_size)]
                                      : kAfter;
    }
    for (int place = at - kHistory; place < at; ++place) {
      *input++ = place < 0 ? kStart : predicted[turned(place, size)];
    }
    *input++ = kFirstJump + last_jump;
    // One bit says whether two neighbouring words further left are still untranslated.
    while (first_open < given_size && (is_covered(first_open) || is_covered(first_open + 1))) {
      ++first_open;
    }
    uint32_t coverage = first_open < centre - kCoverageReach;
    for (int place = centre - kCoverageReach; place <= centre + kCoverageReach; ++place) {
      coverage = 2 * coverage + is_covered(place);
    }
    *input = kFirstCoverage + coverage;
    event.word = at < 0 ? kStart : predicted[turned(at, size)];

    for (; next != linked.end() && next->first <= at; ++next) is_covered(next->second) = true;
    // A word belongs to the middle one of its links, and a word without any to the next word's.
    const int before = centre;
    if (next != linked.end()) {
      const auto end = std::find_if(next, linked.end(),
                                    [&](const auto& link) { return link.first != next->first; });
      centre = next[(end - next - 1) / 2].second;
    }
    last_jump = event.jump = at + 1 == size ? kEndJump : jump_class(centre - before);
  }
}

std::string write_joint_networks(std::span<const JointNetwork> networks) {
  std::string out;
  put_varint(out, networks.size());
  for (const JointNetwork& network : networks) {
    put_varint(out, network.is_inverse);
    put_varint(out, network.is_backward);
    for (const JointNetwork::Lexicon* lexicon : {&network.source, &network.target}) {
      put_varint(out, lexicon->keys.size());
      for (Key key : lexicon->keys) put_fixed(out, key);
    }
    for (Token token = 0; token < network.biases.size(); ++token) {
      put_fixed(out, network.biases[token]);
      put_fixed(out, network.log_shares[token]);
    }
    for (const Matrix* each : {&network.embeddings, &network.gates, &network.hidden,
                               &network.output, &network.word_jumps}) {
      put_matrix(out, *each);
    }
  }
  return out;
}

std::vector<JointNetwork> read_joint_networks(std::string_view bytes, const std::string& name) {
  ByteReader reader(bytes, name);
  std::vector<JointNetwork> networks;
  for (uint32_t left = reader.below(kMostNetworks + 1); left > 0; --left) {
    JointNetwork network = read_network(reader);
    // A network's direction names its values.
    for (const JointNetwork& other : networks) {
      reader.require(other.is_inverse != network.is_inverse ||
                     other.is_backward != network.is_backward);
    }
    networks.push_back(std::move(network));
  }
  reader.require(reader.rest().empty() && !networks.empty());
  return networks;
}

}  // namespace jointdec
