// Runs saxpy.cl or saxpy.cu where KERNSCOPE_BACKEND says: emulator (the default), opencl or cuda.
#include <kernscope/kernscope.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  const kernscope::Backend backend;
  const auto saxpy = backend.build_file(argc > 1 ? argv[1] : "saxpy.cl")["saxpy"].global(1024).local(64);

  const auto x = kernscope::to_device(std::vector<float>(1000, 2));
  const auto y = kernscope::zeros_like(x);
  saxpy(y, x, 2.5, x.size());
  saxpy(y, x, kernscope::arg("n", 500), kernscope::arg("a", 1));

  const float total = kernscope::sum(y, 0).get()[0];
  std::cout << "sum(y) = " << total << " on " << backend.name() << '\n';
  return total == 6000 ? 0 : 1;
} catch (const kernscope::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
