#include "emulator/debugger/values/environment.hpp"

#include <fmt/format.h>

#include "model/support/text.hpp"

namespace kernscope::core::emulator::debug {

SteppedGroup& Environments::group_of(std::optional<WorkItem> who) const {
  if (!who) return outside().view.live_group();
  SteppedGroup* group = timeline.find(who->group);
  if (group == nullptr || who->item >= group->size()) throw InputError("that work-item is not under way");
  return *group;
}

Environment Environments::at(const Context& context) const {
  if (!context.who) return outside();
  SteppedGroup& group = group_of(context.who);
  const std::vector<StackFrame> frames = group.frames_of(context.who->item);
  const Viewpoint view{timeline.engine(), &group, context.who->item};
  if (frames.empty() && context.frame == 0) return {outside().names, view};
  if (context.frame >= frames.size()) {
    throw InputError(fmt::format("there is no frame {}; the work-item has {}", context.frame,
                                 counted(frames.size(), "frame")));
  }
  const StackFrame& frame = frames[context.frame];
  return {outside().names.at(*frame.source), {view.engine, view.group, view.item, frame.level}};
}

}  // namespace kernscope::core::emulator::debug
