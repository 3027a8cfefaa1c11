#include "ncdseq/engines/neural/network.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "ncdseq/support/error.hpp"

namespace ncdseq::neural {
namespace {

namespace fs = std::filesystem;

const Backend* load_backend() {
  const fs::path program_folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& folder : {program_folder, program_folder / NCDSEQ_INSTALLED_MODULES}) {
    const fs::path path = folder / "libncdseq-torch.so";
    if (!fs::exists(path)) continue;
    // Each thread has windows of its own, so OpenBLAS, which libtorch may load, is to start none.
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, "ncdseq_torch_backend_1") : nullptr;
    if (entry == nullptr)
      refuse("cannot load the neural classifier ({}): install libtorch and build ncdseq again", dlerror());
    return reinterpret_cast<decltype(&ncdseq_torch_backend_1)>(entry)();
  }
  refuse(
      "the neural classifier needs libtorch, and this ncdseq was built without it: install libtorch-dev (apt) or "
      "libtorch (conda-forge), and build ncdseq again");
}

}  // namespace

void Answers::add(const Answers& more) {
  embeddings.insert(embeddings.end(), more.embeddings.begin(), more.embeddings.end());
  probabilities.insert(probabilities.end(), more.probabilities.begin(), more.probabilities.end());
  gradient.resize(more.gradient.size());
  std::ranges::transform(gradient, more.gradient, gradient.begin(), std::plus());
  loss += more.loss;
}

const Backend& backend() {
  static const Backend* const loaded = load_backend();
  return *loaded;
}

}  // namespace ncdseq::neural
