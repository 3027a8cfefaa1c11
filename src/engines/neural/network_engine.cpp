// A neural model. Its grid has one column, and a query's evidence is the weighted sum over its windows of: 1, each
// class's probability, and the embedding.

#include <algorithm>
#include <cmath>

#include "ncdseq/engines/neural/model_file.hpp"
#include "ncdseq/engines/neural/network.hpp"
#include "ncdseq/engines/neural/network_resources.hpp"
#include "ncdseq/sequence/bases.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::engines {
namespace {

using runtime::Workload;

class NetworkScorer final : public Scorer {
 public:
  NetworkScorer(const neural::Model& model, Device device)
      : shape_(model.shape),
        pass_(windows_in_pass(shape_, device)),
        network_(neural::backend().open(shape_, neural::slots_of(shape_), device_number(device))) {
    network_->load(model.weights);
  }

  void score(std::span<const calls::PieceText> pieces, Range /*references*/,
             const calls::EvidenceSpec& /*evidence_spec*/, calls::Evidence& evidence) override {
    for (std::size_t next = 0; next < pieces.size();) {
      neural::Windows windows;
      std::vector<std::size_t> sent;
      for (; next < pieces.size() && sent.size() < pass_; ++next) {
        const calls::PieceText& piece = pieces[next];
        if (piece.weight == 0) continue;
        neural::append_tokens(piece.is_reversed ? sequence::reverse_complement(piece.bases) : piece.bases,
                              shape_.sizes.window, windows.tokens);
        sent.push_back(next);
      }
      if (sent.empty()) return;
      const neural::Answers answers = network_->classify(windows);
      const std::size_t classes = shape_.class_count();
      for (std::size_t i = 0; i < sent.size(); ++i) {
        const std::span sums = evidence.outputs(sent[i]);
        const double weight = sums[0] = pieces[sent[i]].weight;
        for (std::size_t j = 0; j < classes; ++j) sums[1 + j] = weight * answers.probabilities[i * classes + j];
        for (std::size_t j = 0; 1 + classes + j < sums.size(); ++j)
          sums[1 + classes + j] = weight * answers.embeddings[i * shape_.sizes.width + j];
      }
    }
  }

 private:
  const neural::Shape& shape_;
  std::size_t pass_;
  std::unique_ptr<neural::Network> network_;
};

class NetworkCaller final : public calls::Caller {
 public:
  NetworkCaller(const labels::Labels& labels, const neural::Model& model, bool keeps_embeddings)
      : labels_(labels), model_(model), embedding_width_(keeps_embeddings ? model.shape.sizes.width : 0) {
    verdict_.distance = NAN;
  }

  [[nodiscard]] std::unique_ptr<Caller> clone() const override { return std::make_unique<NetworkCaller>(*this); }

  const calls::Verdict& call(const calls::Batch& batch, std::size_t query, std::size_t /*view*/,
                             const calls::Cells& /*cells*/) override {
    const std::span sums = batch.evidence.outputs(query);
    // NaN, where no window had a say, wins no call.
    std::vector<float> means(sums.size() - 1, NAN);
    if (sums[0] > 0)
      std::ranges::transform(sums.subspan(1), means.begin(),
                             [&](double sum) { return static_cast<float>(sum / sums[0]); });
    verdict_.calls.clear();
    verdict_.confidences.clear();
    neural::call_classes(labels_, model_, means, verdict_.calls, verdict_.confidences);
    verdict_.embedding.assign(means.end() - embedding_width_, means.end());
    return verdict_;
  }

  const calls::Grouping* ask_for(calls::EvidenceSpec& evidence_spec) const override {
    evidence_spec.outputs = 1 + model_.shape.class_count() + embedding_width_;
    return nullptr;
  }

  [[nodiscard]] calls::RowShape shape() const override { return {1, labels_.columns.size(), {}, embedding_width_}; }

 private:
  const labels::Labels& labels_;
  const neural::Model& model_;
  std::size_t embedding_width_;
  calls::Verdict verdict_;
};

class NetworkEngine final : public Engine {
 public:
  NetworkEngine(std::shared_ptr<store::Database> learnt_from, neural::Model model, const EngineOptions& options)
      : Engine(std::move(learnt_from), options),
        model_(std::move(model)),
        windowing_{options.network.mode, model_.shape.sizes.window, options.network.stride} {
    if (windowing_.mode == neural::Mode::kSliding && windowing_.stride > windowing_.window)
      refuse("--stride {} would skip bases: the model's window is {}", windowing_.stride, windowing_.window);
  }

  void cut(std::span<const std::uint32_t> mates, std::vector<calls::Piece>& pieces) const override {
    for (std::uint8_t mate = 0; mate < static_cast<std::uint8_t>(mates.size()); ++mate) {
      for (std::uint64_t index = 0; index < windowing_.count(mates[mate]); ++index) {
        const Range place = windowing_.place(index, mates[mate]);
        pieces.push_back({mate, false, static_cast<std::uint32_t>(place.begin),
                          static_cast<std::uint32_t>(place.size()),
                          static_cast<std::uint32_t>(windowing_.weight(index, mates[mate]))});
        if (options().both_strands) pieces.emplace_back(calls::Piece(pieces.back())).is_reversed = true;
      }
    }
  }

  [[nodiscard]] std::unique_ptr<Scorer> make_scorer(std::size_t /*thrift*/) const override {
    return std::make_unique<NetworkScorer>(model_, device());
  }
  [[nodiscard]] std::unique_ptr<calls::Caller> make_caller(const calls::Policy& /*policy*/) const override {
    return std::make_unique<NetworkCaller>(catalogue().labels, model_, options().network.keeps_embeddings);
  }

  [[nodiscard]] Range columns() const override { return {0, 1}; }
  [[nodiscard]] double cost(Workload load, Range /*columns*/) const override { return static_cast<double>(load.rows); }
  [[nodiscard]] std::size_t strip_height(std::span<const std::uint32_t> lengths, double tile_cost) const override {
    return static_cast<std::size_t>(std::clamp<double>(tile_cost, 1, lengths.size()));
  }
  [[nodiscard]] std::uint64_t tile_end(Workload /*load*/, Range columns, double /*tile_cost*/) const override {
    return columns.end;
  }
  [[nodiscard]] std::uint64_t least_chunk_rows() const override { return windows_in_pass(model_.shape, device()); }

  [[nodiscard]] std::vector<MemoryNeeds> memory_needs(std::size_t /*nodes*/) const override {
    return {network_memory(model_.shape, device(), false, 2)};
  }
  [[nodiscard]] double seconds_per_cost(std::span<const calls::PieceText> /*examples*/) const override {
    return 0.25 / static_cast<double>(windows_in_pass(model_.shape, device()));
  }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("a network ({} bases and {}FLOP a window)", with_commas(windowing_.window),
                       with_prefix(model_.shape.flops()));
  }
  [[nodiscard]] std::string unit() const override { return "windows"; }
  [[nodiscard]] std::map<std::string, std::string> notes() const override {
    return {{"libtorch", neural::backend().description()}};
  }

 private:
  [[nodiscard]] Device device() const { return options().network.device; }

  neural::Model model_;
  neural::Windowing windowing_;
};

}  // namespace

std::shared_ptr<Engine> open_model(const std::string& path, const EngineOptions& options) {
  device_number(options.network.device);
  auto learnt_from = std::make_shared<store::Database>();
  learnt_from->stamp = FileStamp::of(path);
  neural::ModelFile file = neural::read_model(store::H5File(path, store::H5File::Access::kRead));
  learnt_from->layout.path = path;
  learnt_from->layout.digest = file.digest();
  learnt_from->catalogue = std::move(file.catalogue);
  return std::make_shared<NetworkEngine>(std::move(learnt_from), std::move(file.model), options);
}

}  // namespace ncdseq::engines
