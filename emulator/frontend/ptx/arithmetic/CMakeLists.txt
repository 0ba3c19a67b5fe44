target_sources(kernscope_emulator PRIVATE ${PROJECT_SOURCE_DIR}/emulator/runtime/arithmetic/directed.cpp)

target_sources(kernscope_emulator PRIVATE
  approximate.cpp
  arithmetic.cpp
  bit_fields.cpp
  comparison.cpp
  conversion.cpp
  floating.cpp
  formats.cpp
  integer.cpp
  logic.cpp
  rounding.cpp
  video.cpp
  words.cpp
)
