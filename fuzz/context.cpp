// The input is a model's context networks, as they are inside their file's zlib stream.
#include <cmath>

#include "base/error.h"
#include "exercise.h"
#include "features/context_network.h"

using namespace jointdec;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ContextEnsemble ensemble;
  try {
    ensemble = read_context_ensemble(as_text(data, size), "context");
  } catch (const Error&) {
    return 0;
  }
  std::vector<float> values;
  for (const ContextNetwork& network : ensemble.networks) {
    ContextNetwork::Inputs inputs(network, network.unit_keys);
    for (size_t at = 0; at < network.units.size(); ++at) {
      if (network.units[at].outcomes.empty()) continue;
      ContextNetwork::log_probabilities(network.units[at], network.hidden(inputs.at(at)), values);
      for (float value : values) expect(std::isfinite(value), "log probabilities are finite");
    }
  }
  return 0;
}
