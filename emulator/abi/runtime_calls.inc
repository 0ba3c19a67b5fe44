// Every call from generated code into the runtime: CALL(name, Effect, signature). A row declares calls::name, gives
// the passes its LLVM type and attributes, and gives the JIT its symbol. What a call throws is kept for its group,
// unless it is noexcept. `item` is an index in the group, and `site` one in KernelTables::sites.

#define BY_ITEM GroupState *state, std::uint32_t item
#define AT_SITE BY_ITEM, std::uint32_t site
#define BYTES const Object *object, std::uint64_t offset, std::uint64_t size
#define STRAY_BYTES const Object *object, std::int64_t offset, std::uint64_t size

CALL(find_object, None, const Object*(const GroupState* state, DeviceAddress address) noexcept)
// The same, in a kernel whose objects come and go.
CALL(find_object_with_heap, Reads, const Object*(const GroupState* state, DeviceAddress address) noexcept)
// The first two are a FloatOperation and a Rounding; `a` stands in for operands that the operation lacks.
CALL(round_double, Any, double(std::uint32_t operation, std::uint32_t rounding, double a, double b, double c) noexcept)

// runtime/faults
CALL(bad_access, Reports, void(AT_SITE, STRAY_BYTES))
// The access is outside the member array that starts at `start`, or is bad in any other way.
CALL(bad_member_access, Reports, void(AT_SITE, STRAY_BYTES, std::uint32_t member, std::int64_t start))
CALL(misaligned, Reports, void(AT_SITE, STRAY_BYTES))
CALL(out_of_scope, Reports, void(AT_SITE, STRAY_BYTES))
CALL(bad_component, Reports, void(AT_SITE, std::int64_t component, std::uint32_t components))
CALL(division_by_zero, Reports, void(AT_SITE))
CALL(non_finite, Reports, void(AT_SITE, double result, double first, double second))
CALL(bad_pixel, Any, void(AT_SITE, std::uint64_t object, std::int64_t x, std::int64_t y, std::int64_t z, std::uint64_t form))
CALL(misuse_image, Any, void(AT_SITE, std::uint64_t message))

// runtime/services
// `values` holds the format's address, then the components of the site's print operands.
CALL(print, Reads, std::int32_t(AT_SITE, const std::uint64_t* values))
CALL(print_list, Any, std::uint64_t(AT_SITE, DeviceAddress format, DeviceAddress list))
CALL(fail_assertion, Any, void(AT_SITE, DeviceAddress text))
CALL(allocate, Any, DeviceAddress(AT_SITE, std::uint64_t size))
CALL(deallocate, Any, void(AT_SITE, DeviceAddress address))
CALL(read_clock, Any, std::uint64_t(AT_SITE))
CALL(count_block, Any, void(AT_SITE, std::uint64_t block))
CALL(trace_write, Reads, void(AT_SITE, BYTES))
CALL(mark_touch, Any, void(BYTES, std::uint32_t layer, std::uint32_t number) noexcept)
// For a GroupObserver.
CALL(keep_bytes, Reads, void(GroupState* state, BYTES))
CALL(observe_access, Reads, void(AT_SITE, BYTES, std::uint32_t wrote))
CALL(descend, Any, void(BY_ITEM, std::uint32_t call))
CALL(ascend, Any, void(BY_ITEM))

// runtime/races
// Before an access, by the lanes of `mask`. Their items follow each other, and their bytes are `stride` apart.
CALL(prefilter_access, Any, void(AT_SITE, BYTES, std::uint64_t stride, std::uint32_t mask))
// The same, once local cells have been updated and show a conflict. The offset counts from the start of local memory.
CALL(local_conflict, Any, void(AT_SITE, BYTES, std::uint64_t stride, std::uint32_t mask))
// Returns whether the group then owns all these chunks.
CALL(claim_chunks, Any, std::uint32_t(GroupState* state, const Object* object, std::uint64_t first, std::uint64_t last) noexcept)
// For a buffer without cells: saves the chunks of these bytes, and clears their tally.
CALL(save_chunks, Any, void(GroupState* state, BYTES) noexcept)
CALL(tally_again, Reports, void(GroupState* state) noexcept)
// Before and after an access, for the exact detector.
CALL(rewind_bytes, Any, void(GroupState* state, BYTES))
CALL(record_access, Reads, void(AT_SITE, BYTES))
// Before and after an access that may release or acquire.
CALL(begin_atomic, Any, void(GroupState* state, const Object* object, std::uint64_t offset) noexcept)
CALL(record_atomic, Any, void(AT_SITE, BYTES, std::uint32_t wrote, std::uint32_t order, std::uint32_t scope))
CALL(sync_whole_warp, Any, void(BY_ITEM))
CALL(record_fence, Any, void(AT_SITE, std::uint32_t flags, std::uint32_t order, std::uint32_t scope))

// runtime/sync
// After one side of a thread's asynchronous copy, for the pre-filter or the exact detector.
CALL(record_async_access, Any, void(AT_SITE, BYTES))
CALL(commit_copies, Any, void(AT_SITE))
CALL(await_copies, Any, void(AT_SITE, std::uint64_t batches_left))

// runtime/definedness
// A load found never-written bits in these bytes.
CALL(read_undefined, Reports, OriginHandle(AT_SITE, BYTES))
CALL(store_undefined, Reports, void(BY_ITEM, BYTES, OriginHandle origin))
CALL(copy_undefined, Reports, void(AT_SITE, const Object* to, std::uint64_t to_offset, const Object* from,
                                   std::uint64_t from_offset, std::uint64_t size))
CALL(use_undefined, Reports, void(AT_SITE, std::uint32_t use, OriginHandle origin))

#undef BY_ITEM
#undef AT_SITE
#undef BYTES
#undef STRAY_BYTES
#undef CALL
