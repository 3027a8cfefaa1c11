#include "engines/neural/pickle.hpp"

#include <map>

#include "ncdseq/support/bytes.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::neural {
namespace {

using enum Pickle::Kind;

/// The opcodes that protocols 2 to 5 use for plain data and objects, under their names in Python's pickletools.
// clang-format off
enum class Code : std::uint8_t {
  kMark = '(', kStop = '.', kNone = 'N', kBinInt = 'J', kBinInt1 = 'K', kBinInt2 = 'M', kBinFloat = 'G',
  kBinUnicode = 'X', kBinString = 'T', kShortBinString = 'U', kBinBytes = 'B', kShortBinBytes = 'C', kEmptyTuple = ')',
  kEmptyList = ']', kEmptyDict = '}', kTuple = 't', kAppend = 'a', kAppends = 'e', kSetItem = 's', kSetItems = 'u',
  kBinPut = 'q', kLongBinPut = 'r', kBinGet = 'h', kLongBinGet = 'j', kGlobalName = 'c', kReduce = 'R', kBuild = 'b',
  kBinPersId = 'Q', kProto = 0x80, kNewObj = 0x81, kTuple1 = 0x85, kTuple2 = 0x86, kTuple3 = 0x87, kNewTrue = 0x88,
  kNewFalse = 0x89, kLong1 = 0x8A, kShortBinUnicode = 0x8C, kStackGlobal = 0x93, kMemoize = 0x94, kFrame = 0x95,
};
// clang-format on

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  Pickle read() && {
    for (Code code = number<Code>(); code != Code::kStop; code = number<Code>()) obey(code);
    pickle_.root = top();
    return std::move(pickle_);
  }

 private:
  static void require(bool sound) {
    if (!sound) refuse("its pickle is damaged");
  }

  std::string_view bytes(std::size_t count) {
    require(count <= rest_.size());
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }
  template <class T>
  T number() {
    return unpacked<T>(bytes(sizeof(T)));
  }
  std::string line() {
    std::string text(bytes(rest_.find('\n')));
    bytes(1);
    return text;
  }

  void push(Pickle::Value value) {
    stack_.push_back(pickle_.values.size());
    pickle_.values.push_back(std::move(value));
  }
  void push_text(std::size_t size) { push({.kind = kText, .text = std::string(bytes(size))}); }
  [[nodiscard]] std::size_t top() const {
    require(!stack_.empty());
    return stack_.back();
  }
  std::vector<std::size_t> pop(std::size_t count) {
    require(count <= stack_.size());
    std::vector<std::size_t> popped(stack_.end() - count, stack_.end());
    stack_.resize(stack_.size() - count);
    return popped;
  }
  std::vector<std::size_t> pop_to_mark() {
    require(!marks_.empty());
    const std::size_t mark = marks_.back();
    marks_.pop_back();
    return pop(stack_.size() - mark);
  }
  void extend(std::vector<std::size_t> Pickle::Value::* list, const std::vector<std::size_t>& more) {
    auto& target = pickle_.values[top()].*list;
    target.insert(target.end(), more.begin(), more.end());
  }
  void recall(std::size_t key) {
    require(memo_.contains(key));
    stack_.push_back(memo_[key]);
  }

  void obey(Code code) {
    using enum Code;
    // clang-format off
    switch (code) {
      case kProto: bytes(1); break;
      case kFrame: bytes(8); break;
      case kMark: marks_.push_back(stack_.size()); break;
      case kNone: case kNewTrue: case kNewFalse: case kEmptyDict: push({}); break;
      case kBinFloat: bytes(8); push({}); break;
      case kLong1: bytes(number<std::uint8_t>()); push({}); break;  // Too large for a tensor's size.
      case kBinInt: push({kInteger, number<std::int32_t>()}); break;
      case kBinInt1: push({kInteger, number<std::uint8_t>()}); break;
      case kBinInt2: push({kInteger, number<std::uint16_t>()}); break;
      case kBinUnicode: case kBinString: case kBinBytes: push_text(number<std::uint32_t>()); break;
      case kShortBinUnicode: case kShortBinString: case kShortBinBytes: push_text(number<std::uint8_t>()); break;
      case kEmptyTuple: case kEmptyList: push({kSequence}); break;
      case kTuple: push({.kind = kSequence, .items = pop_to_mark()}); break;
      case kTuple1: push({.kind = kSequence, .items = pop(1)}); break;
      case kTuple2: push({.kind = kSequence, .items = pop(2)}); break;
      case kTuple3: push({.kind = kSequence, .items = pop(3)}); break;
      case kAppend: extend(&Pickle::Value::items, pop(1)); break;
      case kAppends: extend(&Pickle::Value::items, pop_to_mark()); break;
      case kSetItem: extend(&Pickle::Value::entries, pop(2)); break;
      case kSetItems: extend(&Pickle::Value::entries, pop_to_mark()); break;
      case kBinPut: memo_[number<std::uint8_t>()] = top(); break;
      case kLongBinPut: memo_[number<std::uint32_t>()] = top(); break;
      case kMemoize: memo_.emplace(memo_.size(), top()); break;
      case kBinGet: recall(number<std::uint8_t>()); break;
      case kLongBinGet: recall(number<std::uint32_t>()); break;
      case kGlobalName: push_global(); break;
      case kStackGlobal: push_global(pop(2)); break;
      case kReduce: case kNewObj: push({.kind = kCall, .items = pop(2)}); break;
      case kBuild: pop(1); break;  // An object's attributes, such as a state dictionary's metadata.
      case kBinPersId: push({.kind = kPersistent, .items = pop(1)}); break;
      default: refuse("its pickle has the opcode {:#04x}, which a file of weights does not need", static_cast<int>(code));
    }
    // clang-format on
  }

  void push_global() {
    const std::string module = line();
    push({.kind = kGlobal, .text = module + "." + line()});
  }
  void push_global(const std::vector<std::size_t>& names) {
    constexpr std::size_t kLongestName = 200;
    const auto name = [&](std::size_t part) { return pickle_.values[names[part]].text.substr(0, kLongestName); };
    push({.kind = kGlobal, .text = name(0) + "." + name(1)});
  }

  std::string_view rest_;
  Pickle pickle_;
  std::vector<std::size_t> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::size_t, std::size_t> memo_;
};

}  // namespace

Pickle read_pickle(std::string_view bytes) { return Reader(bytes).read(); }

}  // namespace ncdseq::neural
