add_library(kernscope_protocol OBJECT channel.cpp)
target_link_libraries(kernscope_protocol PUBLIC fmt::fmt nlohmann_json::nlohmann_json)

add_library(kernscope_device OBJECT connection.cpp remote_backend.cpp worker_process.cpp)
target_link_libraries(kernscope_device PRIVATE kernscope_protocol)

# Only the worker loads a driver, and the tests that hold our limits against a driver's.
add_library(kernscope_drivers OBJECT cuda/devices.cpp cuda/driver.cpp opencl/api.cpp opencl/devices.cpp)
target_link_libraries(kernscope_drivers PUBLIC fmt::fmt OpenCL::OpenCL)

add_executable(kernscope-worker
  cuda/cuda_backend.cpp
  mirror.cpp
  opencl/arguments.cpp
  opencl/build.cpp
  opencl/opencl_backend.cpp
  opencl/signatures.cpp
  worker_main.cpp
)
target_link_libraries(kernscope-worker PRIVATE kernscope_protocol kernscope_model kernscope_drivers Threads::Threads)
