target_sources(kernscope_emulator PRIVATE
  debug_info.cpp debug_types.cpp declarations.cpp inlined_calls.cpp locations.cpp scopes.cpp source_type.cpp)
