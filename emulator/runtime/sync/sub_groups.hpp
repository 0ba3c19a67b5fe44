#pragma once

namespace kernscope::core::emulator {

class Group;

// An OpenCL sub-group is 32 work-items with consecutive linear ids, as a warp is.

/// Carries out the calls that whole sub-groups stand at. Returns whether any work-item moved.
bool advance_sub_groups(Group& group);

/// Nothing can move. Reports the sub-group calls that only some work-items reach, if there are any.
bool report_split_sub_groups(Group& group);

}  // namespace kernscope::core::emulator
