target_sources(kernscope_emulator PRIVATE debug_info.cpp declarations.cpp inlined_calls.cpp locations.cpp source_type.cpp)
