# The one library that holds LLVM. The version script hides it, because PoCL and others bring their own.
add_library(kernscope_library SHARED)
kernscope_sources(kernscope_library session src)
set_target_properties(kernscope_library PROPERTIES OUTPUT_NAME kernscope SOVERSION 1
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(kernscope_library
  PRIVATE kernscope_model kernscope_lexer kernscope_emulator kernscope_embedded kernscope_device kernscope_protocol
          kernscope_static_llvm ${CMAKE_DL_LIBS}
  PUBLIC fmt::fmt Threads::Threads)
target_include_directories(kernscope_library PUBLIC include)
target_link_options(kernscope_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--no-undefined LINKER:-Bsymbolic-functions LINKER:-z,pack-relative-relocs LINKER:--wrap=__cxa_atexit)
add_dependencies(kernscope_library kernscope-worker)
