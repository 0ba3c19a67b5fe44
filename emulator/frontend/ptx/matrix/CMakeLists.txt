target_sources(kernscope_emulator PRIVATE matrix.cpp operands.cpp products.cpp tiles.cpp wmma_memory.cpp)

set(runtime forms.cpp fragment.cpp matrix.cpp multiply_doubles.cpp multiply_integers.cpp
            multiply_small_floats.cpp product.cpp)
list(TRANSFORM runtime PREPEND ${PROJECT_SOURCE_DIR}/emulator/runtime/matrix/)
target_sources(kernscope_emulator PRIVATE ${runtime})
