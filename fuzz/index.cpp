// The input is an index. The seeds have no checksums, which would catch nearly any change.
#include "index/index.h"

#include "exercise.h"
#include "models/model_set.h"

using namespace jointdec;

namespace {

// A pair of the corpus as a sentence to translate, so that the lists of pairs are followed.
Source source_of(const SentencePair& pair, const Vocabulary& names) {
  Source source;
  for (WordId word : pair.source) source.words.emplace_back(names[word]);
  std::string tree;
  for (Symbol each : pair.source_tree.symbols) {
    if (each == symbol::kClose) {
      tree += ')';
    } else {
      tree += (symbol::is_word(each) ? " " : " (") + escape_brackets(names[symbol::id(each)]);
    }
  }
  if (!tree.empty()) source.words = (source.tree = parse_tree(tree)).words();
  return source;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  const auto index = std::dynamic_pointer_cast<const Index>(
      open_rules(PackedFile::from_bytes(std::string(as_text(data, size)), "index")));
  if (!index) return 0;
  index->first_symbols();
  const Corpus corpus = index->corpus();
  const Kind& kind = *std::ranges::find_if(kKinds, [&](auto& each) { return index->suits(each); });
  const ModelSpec spec{"m", std::string(kind.name), index,
                       kind.shape == SourceShape::kTree ? 0u : 4u, nullptr};
  for (uint32_t table_limit : {0, 1}) {
    const auto models =
        std::make_shared<ModelSet>(std::vector{spec}, LanguageModels{}, Weights{},
                                   ModelSet::Options{Sharing::kEdge, Binarize::kNone, table_limit});
    SentencePair pair;
    for (size_t at = 0; at < std::min<size_t>(corpus.size(), 3); ++at) {
      corpus.read(at, pair);
      if (pair.source.size() <= 12)
        models->match(source_of(pair, index->names().source), 0, Stop());
    }
  }
  return 0;
} catch (const Error&) {
  return 0;
}
