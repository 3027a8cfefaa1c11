#include "ncdseq/engines/neural/network.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "ncdseq/engines/neural/optimiser.hpp"
#include "ncdseq/engines/neural/tokens.hpp"
#include "ncdseq/sequence/bases.hpp"
#include "ncdseq/support/hash.hpp"

namespace ncdseq::neural {
namespace {

class NetworkTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(
            std::filesystem::read_symlink("/proc/self/exe").replace_filename("libncdseq-torch.so")))
      GTEST_SKIP() << "built without libtorch";
  }

  void add_window(const std::string& bases, const std::vector<std::int64_t>& classes) {
    append_tokens(bases, shape.sizes.window, windows.tokens);
    append_tokens(sequence::reverse_complement(bases), shape.sizes.window, windows.reversed_tokens);
    windows.classes.insert(windows.classes.end(), classes.begin(), classes.end());
    windows.seeds.push_back(windows.seeds.size());
  }

  void set(const std::string& name, std::size_t first, const std::vector<float>& values) {
    const auto slots = slots_of(shape);
    std::ranges::copy(values, weights.begin() + std::ranges::find(slots, name, &Slot::name)->values.begin + first);
  }

  Answers learn(const Objective& objective) {
    const auto network = backend().open(shape, slots_of(shape), kCpu);
    network->load(weights);
    return network->learn(windows, objective);
  }

  Shape shape;
  Weights weights;
  Windows windows;
};

// With its layer at zero, the network embeds CLS A A SEP as the mean of 0, (1, -1), (1, -1) and 0, and the reverse
// complement as the opposite. The head turns those into the probabilities (3/4, 1/4) and (1/4, 3/4).
TEST_F(NetworkTest, EachLossEqualsAHandWorkedCase) {
  shape = {{2, 1, 2, 1, 1, 2, 2}, {{2, false}}};
  weights.resize(slots_of(shape).back().values.end);
  set("embeddings.word_embeddings.weight", 14, {100, -100, 0, 0, 0, 0, -100, 100});
  set("ln_f.weight", 0, {1, 1});
  set("heads.0.weight", 0, {2 * std::log(3.0F)});
  set("level_weights", 0, {std::log(2.0F)});
  add_window("AA", {1});
  windows.centres = {0, 1};

  const double cross_entropy = std::log(4);
  const double centre = (0.5 * 0.5 + 1.5 * 1.5) / 2;
  const double strand = 0.75 * std::log(3) + 0.25 * std::log(1.0 / 3);
  EXPECT_NEAR(learn({1, 0, 0, 0, false}).loss, cross_entropy, 1e-6);
  EXPECT_NEAR(learn({0, 1, 0, 0, false}).loss, centre, 1e-6);
  EXPECT_NEAR(learn({0, 0, 1, 0, false}).loss, strand, 1e-6);
  const double level = cross_entropy + 0.1 * centre + 3 * strand;
  const Answers weighted = learn({1, 0.1, 3, 0, true});
  EXPECT_NEAR(weighted.loss, level / 2 + std::log(2), 1e-6);
  EXPECT_NEAR(weighted.gradient.back(), 1 - level / 2, 1e-6);
}

TEST_F(NetworkTest, EachTensorsGradientEqualsItsFiniteDifference) {
  shape = {{14, 2, 6, 5, 3, 9, 3}, {{2, false}, {3, true}}};
  weights = initial_weights(shape, 1);
  Random random(2);
  for (const Slot& slot : slots_of(shape)) {
    for (std::size_t i = slot.values.begin; i < slot.values.end && slot.is_trained(); ++i)
      weights[i] = static_cast<float>(1.6 * random.unit() - 0.8) + (slot.role == Role::kFrequency ? 2 : 0);
  }
  add_window("ACGGTNCATTGACA", {1, 0});
  add_window("TTTGCAGC", {0, 2});
  windows.centres.assign(24, 0.2F);
  const Objective objective{1, 0.5, 4, 0.1, true};
  const Weights start = weights;
  const std::vector<float> gradient = learn(objective).gradient;

  for (const Slot& slot : slots_of(shape)) {
    if (!slot.is_trained()) continue;
    const auto part = std::span(gradient).subspan(slot.values.begin, slot.values.size());
    const double length = std::sqrt(std::inner_product(part.begin(), part.end(), part.begin(), 0.0));
    const auto loss_at = [&](double distance) {
      weights = start;
      for (std::size_t i = 0; i < part.size(); ++i) weights[slot.values.begin + i] += distance * part[i] / length;
      return learn(objective).loss;
    };
    constexpr double kStep = 0.005;
    EXPECT_NEAR((loss_at(kStep) - loss_at(-kStep)) / (2 * kStep), length, 0.02 * length + 5e-4) << slot.name;
  }
}

TEST(Centres, MoveByHalfTheSummedGapOverOneMoreThanTheMembers) {
  const Shape shape{{10, 1, 2, 1, 1, 2, 2}, {{3, false}}};
  Centres centres;
  centres.values = {1, 1, 0, 4, 7, 7};
  centres.move_towards(shape, std::vector<std::int64_t>{0, 1, 0}, std::vector<float>{4, 1, 8, 0, 4, -11});
  EXPECT_EQ(centres.values, (std::vector<float>{2, -1, 2, 3, 7, 7}));
}

}  // namespace
}  // namespace ncdseq::neural
