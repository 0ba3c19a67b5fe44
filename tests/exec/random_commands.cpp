// The model keeps, for each command, the set of all that precede it. A script takes only steps in which it
// sees no race, which leaves many that only just avoid one. Its twin ends in one more step, which races.

#include "tests/exec/random_commands.hpp"

#include <bitset>
#include <random>

#include "tests/exec/script.hpp"
#include "tests/support/first_seed.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"

namespace kernscope::core::test {
namespace {

using script::Step;

constexpr std::size_t kMostSteps = 64;
constexpr int kScripts = 40;

using StepSet = std::bitset<kMostSteps + 1>;

struct ScriptUse {
  std::size_t step;
  int buffer;
  AccessKind kind;
  std::bitset<script::kInts> elements;
};

class PlainOrder {
 public:
  explicit PlainOrder(Api api) : is_cuda_(api == Api::Cuda) {}

  /// Returns whether it races with an earlier step.
  bool add(const Step& step) {
    const std::size_t number = count_++;
    if (step.operation == script::FinishesQueue)
      host_ |= is_cuda_ ? end_of_stream(step.queue) : all_[step.queue];
    if (step.operation == script::FinishesEvent || step.operation == script::QueriesEvent)
      host_ |= events_[step.event];
    StepSet before = host_;
    if (step.operation <= script::Awaits)
      before = is_cuda_ ? add_to_stream(step, number) : add_to_queue(step, number);
    bool races = false;
    for (const ScriptUse& use : uses_of(step, number)) {
      for (const ScriptUse& old : uses_) {
        races |= old.step != number && !before[old.step] && old.buffer == use.buffer &&
                 (old.elements & use.elements).any() && (writes(old.kind) || writes(use.kind)) &&
                 !(is_atomic(old.kind) && is_atomic(use.kind));
      }
      if (step.operation < script::HostReads) uses_.push_back(use);
    }
    return races;
  }

 private:
  static std::vector<ScriptUse> uses_of(const Step& step, std::size_t number) {
    std::bitset<script::kInts> elements;
    for (int i = 0; i < step.count; ++i) elements.set(step.first + i * step.stride);
    const auto use = [&](int buffer, AccessKind kind) { return ScriptUse{number, buffer, kind, elements}; };
    switch (step.operation) {
      case script::Reads:
      case script::HostReads: return {use(step.buffer, AccessKind::Read)};
      case script::Writes:
      case script::Fills:
      case script::HostWrites: return {use(step.buffer, AccessKind::Write)};
      case script::Adds: return {use(step.buffer, AccessKind::AtomicUpdate)};
      case script::Copies: return {use(step.buffer, AccessKind::Write), use(step.source, AccessKind::Read)};
      default: return {};
    }
  }

  [[nodiscard]] StepSet end_of_stream(int stream) const {
    StepSet end = all_[stream];
    for (int other = 0; other < script::kFirstLooseQueue && stream < script::kFirstLooseQueue; ++other) {
      if (stream == 0 || other == 0) end |= all_[other];
    }
    return end;
  }

  StepSet add_to_stream(const Step& step, std::size_t number) {
    const int stream = step.is_blocking != 0 ? 0 : step.queue;
    StepSet before = host_ | end_of_stream(stream);
    if (step.operation == script::Awaits) before |= events_[step.event];
    all_[stream] = before.set(number);
    if (step.operation == script::Marks) events_[step.event] = before;
    const bool uses_managed = step.buffer == script::kHostBuffer ||
                              (step.operation == script::Copies && step.source == script::kHostBuffer);
    if (step.is_blocking != 0 && uses_managed) host_ |= before;
    return before;
  }

  StepSet add_to_queue(const Step& step, std::size_t number) {
    StepSet before = host_ | barriers_[step.queue];
    StepSet awaited;
    for (int event = 0; event < script::kEvents; ++event) {
      if ((step.waits >> event & 1) != 0) awaited |= events_[event];
    }
    const bool follows_all =
        step.queue < script::kFirstLooseQueue || (step.operation >= script::Marks && awaited.none());
    before |= awaited | (follows_all ? all_[step.queue] : StepSet());
    all_[step.queue] |= events_[step.event] = before.set(number);
    if (step.operation == script::Awaits) barriers_[step.queue] = before;
    if (step.is_blocking != 0) host_ |= before;
    return before;
  }

  bool is_cuda_;
  std::size_t count_ = 0;
  StepSet host_;
  std::array<StepSet, script::kQueues> all_;
  std::array<StepSet, script::kQueues> barriers_;
  std::array<StepSet, script::kEvents> events_;
  std::vector<ScriptUse> uses_;
};

Step random_step(Api api, std::mt19937_64& random) {
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  Step step{below(script::Operations), below(script::kQueues), below(script::kBuffers)};
  // Waits of the host soon order everything.
  if (step.operation > script::Awaits && step.operation < script::HostReads && below(3) != 0)
    step.operation = below(script::Awaits + 1);
  const bool is_host = step.operation >= script::HostReads;
  if (api == Api::OpenCL && step.operation != script::Copies) step.buffer = below(script::kHostBuffer);
  if (is_host) step.buffer = script::kHostBuffer;
  step.source = (step.buffer + 1 + below(script::kBuffers - 1)) % script::kBuffers;
  const bool has_host_side = step.buffer == script::kHostBuffer || step.source == script::kHostBuffer;
  const bool may_block = api == Api::Cuda
                             ? step.operation == script::Copies || step.operation == script::Fills
                             : step.operation == script::Copies && has_host_side;
  step.is_blocking = static_cast<int>(may_block && below(5) == 0);
  const bool may_stride = step.operation <= script::Adds ||
                          (api == Api::Cuda && step.operation == script::Fills && step.is_blocking == 0);
  step.stride = may_stride ? 1 + below(3) : 1;
  const int most = step.operation <= script::Adds ? 900 : 2500 / step.stride;
  step.count = is_host ? 1 : 1 + below(below(2) == 0 ? 40 : most);
  step.first = below(script::kInts - step.count * step.stride);
  step.event = below(script::kEvents);
  step.waits = below(2) * below(1 << script::kEvents);
  step.is_held = static_cast<int>(step.operation < script::Marks && !step.releases() && below(6) == 0);
  return step;
}

std::string bytes_of(const Step& step) { return {reinterpret_cast<const char*>(&step), sizeof step}; }

}  // namespace

void check_random_commands(Api api, const std::vector<std::string>& program) {
  std::vector<std::string> words{"exec", "--"};
  words.insert(words.end(), program.begin(), program.end());
  int racy_scripts = 0;
  for (std::uint64_t seed = first_seed(); seed < first_seed() + kScripts; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937_64 random(seed);
    PlainOrder model(api);
    std::string steps;
    for (const std::size_t length = 4 + random() % (kMostSteps - 4); steps.size() < length * sizeof(Step);) {
      const Step step = random_step(api, random);
      if (PlainOrder(model).add(step)) continue;
      model.add(step);
      steps += bytes_of(step);
    }
    // Launches this small would not get vector code by themselves.
    const std::vector<std::string> lanes{seed % 2 == 0 ? "KERNSCOPE_LANES=8" : "KERNSCOPE_LANES=1"};
    const ProcessResult clean = kernscope(words, {.environment = lanes, .input = steps});
    ASSERT_THAT(clean.err, testing::EndsWith(": no findings\n"));
    for (int tries = 0; tries < 100; ++tries) {
      const Step step = random_step(api, random);
      // Every third script ends in the host's race, which would otherwise be rare.
      if ((seed % 3 == 0 && step.operation < script::HostReads) || !PlainOrder(model).add(step)) continue;
      const ProcessResult racy = kernscope(words, {.environment = lanes, .input = steps + bytes_of(step)});
      ASSERT_THAT(racy.err, HasSubstr("[data-race]")) << "operation " << step.operation;
      ++racy_scripts;
      break;
    }
  }
  EXPECT_GT(racy_scripts, kScripts / 2);
}

}  // namespace kernscope::core::test
