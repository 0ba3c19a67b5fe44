target_sources(kernscope_emulator PRIVATE debug_info.cpp declarations.cpp locations.cpp source_type.cpp)
