#include "combination/alignment.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace jointdec::combination {
namespace {

constexpr int kEdit = 100;
constexpr int kSameStem = 60;
// The most that a match costs. Rarer arcs cost more, so that alignments follow the majority.
constexpr int kRareArc = 10;
constexpr size_t kStemLetters = 3;

// Tercom's bounds on a shift.
constexpr size_t kMaxBlock = 10;
constexpr size_t kMaxDistance = 50;
// Past this many table cells a translation gets no more shifts. Only hundreds of words reach it.
constexpr size_t kCellBudget = 20'000'000;
constexpr size_t kMaxShifts = 100'000;  // about as many as that budget can try

// Moves the words [begin, end) to just before the word `to`.
struct Shift {
  size_t begin, end, to;

  size_t low() const { return std::min(begin, to); }
  size_t high() const { return std::max(end, to); }
  void apply(std::vector<uint32_t>& order) const {
    const auto at = order.begin();
    std::rotate(at + low(), at + (to < begin ? begin : end), at + high());
  }
  auto operator<=>(const Shift&) const = default;
};

class Aligner {
 public:
  Aligner(std::span<const WordId> words, std::span<const Slot> slots,
          std::span<const uint32_t> stems)
      : words_(words),
        slots_(slots.size()),
        width_(slots_ + 1),
        pair_costs_(words.size() * slots_, kEdit),
        skip_costs_(slots_, kEdit),
        order_(words.size()),
        before_((words.size() + 1) * width_) {
    std::iota(order_.begin(), order_.end(), 0);
    for (size_t slot = 0; slot < slots_; ++slot) set_costs(slot, slots[slot], stems);
  }

  Alignment run(const Stop& stop) {
    for (int shifts = 0;; ++shifts) {
      fill_before();
      trace();
      const std::optional<Shift> shift = best_shift(stop);
      if (!shift) return {std::move(steps_), shifts + static_cast<double>(before_.back()) / kEdit};
      shift->apply(order_);
    }
  }

 private:
  void set_costs(size_t slot, const Slot& arcs, std::span<const uint32_t> stems) {
    int total = 0;
    for (const Arc& arc : arcs) total += arc.translations;
    for (const Arc& arc : arcs) {
      const int match = kRareArc * (total - static_cast<int>(arc.translations)) / total;
      if (arc.word == kNull) {
        skip_costs_[slot] = match;
        continue;
      }
      for (size_t word = 0; word < words_.size(); ++word) {
        if (stems[words_[word]] != stems[arc.word]) continue;
        int& cost = pair_costs_[word * slots_ + slot];
        cost = std::min(cost, words_[word] == arc.word ? match : kSameStem);
      }
    }
  }

  int pair_cost(size_t position, size_t slot) const {
    return pair_costs_[order_[position] * slots_ + slot];
  }
  bool matches(size_t position, size_t slot) const { return pair_cost(position, slot) <= kRareArc; }

  // One step of the edit distance. `row` has the costs of aligning some words to each prefix of the
  // slots, and `next` gets those costs with `word` appended.
  void extend(const int* row, uint32_t word, int* next) {
    const int* costs = pair_costs_.data() + word * slots_;
    int left = next[0] = row[0] + kEdit;
    for (size_t slot = 0; slot < slots_; ++slot) {
      const int from_above = std::min(row[slot] + costs[slot], row[slot + 1] + kEdit);
      left = next[slot + 1] = std::min(from_above, left + skip_costs_[slot]);
    }
    cells_ += width_;
  }

  void fill_before() {
    std::partial_sum(skip_costs_.begin(), skip_costs_.end(), before_.begin() + 1);
    for (size_t i = 0; i < order_.size(); ++i) {
      extend(&before_[i * width_], order_[i], &before_[(i + 1) * width_]);
    }
  }

  void fill_after() {
    after_.assign(before_.size(), 0);
    std::partial_sum(skip_costs_.rbegin(), skip_costs_.rend(), after_.rbegin() + 1);
    for (size_t i = order_.size(); i-- > 0;) {
      int* row = &after_[i * width_];
      const int* below = row + width_;
      row[slots_] = below[slots_] + kEdit;
      for (size_t slot = slots_; slot-- > 0;) {
        row[slot] = std::min({below[slot + 1] + pair_cost(i, slot), below[slot] + kEdit,
                              row[slot + 1] + skip_costs_[slot]});
      }
    }
  }

  void trace() {
    steps_.clear();
    word_matched_.assign(order_.size(), false);
    slot_matched_.assign(slots_, false);
    words_before_.resize(slots_);
    for (size_t i = order_.size(), j = slots_; i > 0 || j > 0;) {
      const int* cell = &before_[i * width_ + j];
      if (i > 0 && j > 0 && *cell == *(cell - width_ - 1) + pair_cost(i - 1, j - 1)) {
        words_before_[--j] = --i;
        word_matched_[i] = slot_matched_[j] = matches(i, j);
        steps_.push_back({words_[order_[i]], false});
      } else if (j > 0 && *cell == cell[-1] + skip_costs_[j - 1]) {
        words_before_[--j] = i;
        steps_.push_back({kNull, false});
      } else {
        steps_.push_back({words_[order_[--i]], true});
      }
    }
    std::ranges::reverse(steps_);
  }

  // As in TER, a block must match where it goes, and have an error both there and where it is.
  std::vector<Shift> candidate_shifts() {
    std::vector<Shift> shifts;
    cells_ += before_.size();
    if (std::ranges::count(word_matched_, false) == 0) return shifts;
    for (size_t begin = 0; begin < order_.size() && shifts.size() < kMaxShifts; ++begin) {
      for (size_t first = 0; first < slots_; ++first) {
        const size_t place = words_before_[first];
        if (std::max(place, begin) - std::min(place, begin) > kMaxDistance) continue;
        bool mends_word = false, mends_slot = false;
        const size_t last_end = std::min(order_.size(), begin + kMaxBlock);
        for (size_t end = begin, slot = first; end < last_end && slot < slots_; ++slot) {
          if (!matches(end, slot)) {
            if (end > begin && skip_costs_[slot] < kEdit) continue;
            break;
          }
          mends_word |= !word_matched_[end++];
          mends_slot |= !slot_matched_[slot];
          if (!mends_word || !mends_slot) continue;
          // It may go anywhere among the words that lie on those slots now.
          for (size_t to = place; to <= std::min(words_before_[slot] + 1, order_.size()); ++to) {
            if (to < begin || to > end) shifts.push_back({begin, end, to});
          }
        }
      }
    }
    std::ranges::sort(shifts);
    shifts.erase(std::ranges::unique(shifts).begin(), shifts.end());
    return shifts;
  }

  std::optional<Shift> best_shift(const Stop& stop) {
    stop.check();
    if (cells_ > kCellBudget) return std::nullopt;
    const std::vector<Shift> shifts = candidate_shifts();
    if (!shifts.empty()) fill_after();
    std::optional<Shift> best;
    int best_cost = before_.back() - kEdit;
    for (const Shift& shift : shifts) {
      if (cells_ > kCellBudget) break;
      if (const int cost = cost_with(shift); cost < best_cost) {
        best_cost = cost;
        best = shift;
      }
    }
    return best;
  }

  // Only the rows of the words that move are computed again.
  int cost_with(const Shift& shift) {
    shifted_ = order_;
    shift.apply(shifted_);
    rows_.resize(2 * width_);
    const int* row = &before_[shift.low() * width_];
    for (size_t i = shift.low(); i < shift.high(); ++i) {
      int* next = &rows_[i % 2 * width_];
      extend(row, shifted_[i], next);
      row = next;
    }
    const int* rest = &after_[shift.high() * width_];
    int cost = row[0] + rest[0];
    for (size_t slot = 1; slot < width_; ++slot) cost = std::min(cost, row[slot] + rest[slot]);
    return cost;
  }

  std::span<const WordId> words_;
  size_t slots_, width_;
  std::vector<int> pair_costs_, skip_costs_;
  std::vector<uint32_t> order_, shifted_;  // indices of words_
  // At [i * width_ + j]: the cost of what lies before, or from, position i and slot j.
  std::vector<int> before_, after_;
  std::vector<int> rows_;
  size_t cells_ = 0;

  // The best alignment of the present order.
  std::vector<Alignment::Step> steps_;
  std::vector<bool> word_matched_, slot_matched_;
  std::vector<size_t> words_before_;  // each slot
};

}  // namespace

std::vector<uint32_t> number_stems(const Vocabulary& vocabulary) {
  Vocabulary stems;
  std::vector<uint32_t> numbers;
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    std::string stem;
    size_t letters = 0;
    for (char byte : vocabulary[id]) {
      const bool begins_letter = (byte & 0xc0) != 0x80;  // in UTF-8
      if (begins_letter && ++letters > kStemLetters) break;
      stem += byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
    }
    numbers.push_back(stems.add(stem));
  }
  return numbers;
}

Alignment align(std::span<const WordId> words, std::span<const Slot> slots,
                std::span<const uint32_t> stems, const Stop& stop) {
  return Aligner(words, slots, stems).run(stop);
}

}  // namespace jointdec::combination
