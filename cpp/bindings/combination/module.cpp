#include <pybind11/numpy.h>

#include <optional>

#include "base/limits.h"
#include "base/parallel.h"
#include "bindings/support.h"
#include "combination/search.h"

using namespace jointdec;
using namespace jointdec::combination;

namespace {

// Returns work(index, stop) for each of `count` segments. Messages number them from `first`.
template <class Work>
auto map_segments(size_t first, size_t count, size_t threads, Work work) {
  return interruptible([&](const Stop& stop) {
    std::vector<std::optional<decltype(work(0, stop))>> results(count);
    parallel_for(count, threads, [&](size_t index, size_t) {
      try {
        results[index] = work(index, stop);
      } catch (const LimitError& error) {
        throw LimitError(concat("segment ", first + index, ": ", error.cause), error.advice);
      } catch (const Error& error) {
        throw Error("segment ", first + index, ": ", error.what());
      }
    });
    return results;
  });
}

// The networks of consecutive segments.
class Batch {
 public:
  Batch(const std::vector<Lists>& segments, size_t first, size_t threads)
      : first_(first),
        sentences_(map_segments(first, segments.size(), threads, [&](size_t i, const Stop& stop) {
          return Sentence(segments[i], stop);
        })) {}

  py::list decode(const std::vector<double>& weights, const LanguageModel* lm, size_t beam,
                  size_t nbest, size_t threads) const {
    const auto found =
        map_segments(first_, sentences_.size(), threads, [&](size_t i, const Stop& stop) {
          return search(*sentences_[i], {weights, lm, beam, nbest}, stop);
        });
    py::list results;
    for (const auto& paths : found) {
      py::array_t<double> rows({paths->translations.size(), weights.size()},
                               paths->features.data());
      results.append(py::make_tuple(paths->translations, rows));
    }
    return results;
  }

  py::list networks(size_t index) const {
    const Sentence& sentence = *sentences_.at(index);
    py::list networks;
    for (const Network& network : sentence.networks()) {
      py::list slots;
      for (const Slot& slot : network.slots) {
        py::dict arcs;
        for (const Arc& arc : slot) {
          arcs[py::str(arc.word == kNull ? "" : sentence.vocabulary()[arc.word])] = arc.votes;
        }
        slots.append(arcs);
      }
      networks.append(py::make_tuple(slots, network.edits));
    }
    return networks;
  }

 private:
  size_t first_;
  std::vector<std::optional<Sentence>> sentences_;
};

template <size_t kSize>
std::vector<std::string> names(const char* const (&array)[kSize]) {
  return {array, array + kSize};
}

}  // namespace

PYBIND11_MODULE(_combination, module) {
  translate_errors();
  py::module_::import("jointdec._core");  // which binds LanguageModel
  module.attr("MAX_SYSTEMS") = kMaxSystems;
  module.attr("MAX_WORDS") = limits::kSentenceWords;
  module.attr("SHARED_FEATURES") = names(kSharedFeatures);
  module.attr("SYSTEM_FEATURES") = names(kSystemFeatures);

  py::class_<Batch>(module, "Batch")
      .def(py::init<const std::vector<Lists>&, size_t, size_t>())
      .def("decode", &Batch::decode)
      .def("networks", &Batch::networks);
}
