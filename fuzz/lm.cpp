// The input is a KenLM binary.
#include <sys/mman.h>
#include <unistd.h>

#include <lm/left.hh>
#include <stdexcept>
#include <string>

#include "exercise.h"
#include "lm/hashed_ngrams.h"

using namespace jointdec;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const int file = memfd_create("lm", 0);
  expect(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == ssize_t(size), "it is written");
  const std::string path = "/dev/fd/" + std::to_string(file);
  std::optional<HashedLayout> layout;
  try {
    layout = check_kenlm_binary(path);
  } catch (const std::runtime_error&) {
  }
  if (!layout) return 0;

  // As in the search, each word is joined to the phrase after it and to the phrase before it.
  const HashedNgrams ngrams(path, *layout);
  for (const bool prepends : {false, true}) {
    lm::ngram::ChartState phrase{};
    WordId first = kNoWord, second = ngrams.index("<s>");
    for (const char* spelling : {"give", "a", "talk", "a", "give", "new", "a", "talk", "</s>"}) {
      const WordId word = ngrams.index(spelling);
      const lm::ngram::ChartState shorter = phrase;
      lm::ngram::RuleScore<HashedNgrams> scorer(ngrams, phrase);
      if (prepends) scorer.Terminal(word);
      scorer.NonTerminal(shorter);
      if (!prepends) scorer.Terminal(word);
      scorer.Finish();
      expect(phrase.left.length < ngrams.Order() && phrase.right.length < ngrams.Order(),
             "a state is shorter than the model's n-grams");
      ngrams.gain(first, second, word);
      first = second, second = word;
    }
  }
  return 0;
}
