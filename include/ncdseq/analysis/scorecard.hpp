#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace ncdseq::analysis {

/// Counts the calls of one label column against the truth. Its size is bounded by the number of classes.
class Scorecard {
 public:
  /// A class's number. The empty name, for no call or a truth that is not known, is `kNoClass`.
  using ClassId = std::uint32_t;
  static constexpr ClassId kNoClass = 0;

  /// Confidences are counted to the four decimals that the calls table shows.
  static constexpr std::uint32_t kLevels = 10'000;

  struct Pair {
    ClassId truth;
    ClassId called;
    std::uint64_t queries;
  };

  /// The calls of one class with a confidence of `level / kLevels`.
  struct Step {
    ClassId called;
    std::uint32_t level;
    std::uint64_t right;
    std::uint64_t wrong;
  };

  explicit Scorecard(std::string label) : label_(std::move(label)) { class_id(""); }

  /// A query whose truth is not known is not scored. A confidence of NaN ranks as 1.
  void add(std::string_view truth, std::string_view called, float confidence);
  void add(ClassId truth, ClassId called, float confidence);
  /// For classes whose names are known only once all are seen.
  ClassId add_class();
  void name_class(ClassId id, std::string name) { names_[id] = std::move(name); }

  [[nodiscard]] const std::string& label() const { return label_; }
  /// By ClassId.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool has_confidences() const { return has_confidences_; }
  /// The confusion matrix's filled cells, sorted by their names.
  [[nodiscard]] std::vector<Pair> confusion() const;
  /// By class, and within it by falling confidence.
  [[nodiscard]] std::vector<Step> steps() const;

 private:
  /// The calls of one class, each coded as twice its level, plus 1 if it is right. They are listed while they are few
  /// and then counted by code, so that neither many classes nor many queries fill memory.
  struct Outcomes {
    static constexpr std::size_t kCodes = 2 * (kLevels + 1);
    std::vector<std::uint16_t> listed;
    std::vector<std::uint64_t> counted;

    void add(std::uint16_t code);
  };

  ClassId class_id(std::string_view name);

  std::string label_;
  std::vector<std::string> names_;
  std::map<std::string, ClassId, std::less<>> class_ids_;
  std::unordered_map<std::uint64_t, std::uint64_t> pairs_;
  std::vector<Outcomes> outcomes_;  ///< By ClassId.
  bool has_confidences_ = false;
};

}  // namespace ncdseq::analysis
