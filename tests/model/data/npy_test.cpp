#include <rapidcheck.h>

#include "model/data/contents.hpp"
#include "model/data/npy.hpp"
#include "model/support/files.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& header, const std::string& data) {
  return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(Npy, WritesWhatNumPyWrites) {
  const Scratch scratch;
  write_npy(scratch.path("a.npy"),
            {{{Scalar::U8, 3}, {1}}, {std::byte{1}, std::byte{2}, std::byte{3}, std::byte{4}}});
  std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 4), }";
  header.resize(117, ' ');
  EXPECT_EQ(read_bytes(scratch.path("a.npy")), npy(header + "\n", "\1\2\3\4"));
}

TEST(Npy, ReadsBigEndianColumnMajor) {
  Scratch scratch;
  const Array array = read_npy(scratch.write(
      "a.npy", npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3)}", "\0\1\0\4\0\2\0\5\0\3\0\6"s)));
  EXPECT_THAT(array.type.shape, ElementsAre(2, 3));
  EXPECT_THAT((KernelRun{.buffers = {{"a", array}}}.values<std::int16_t>("a")),
              ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Npy, NamesWhatItCannotRead) {
  Scratch scratch;
  const auto reading = [&](const std::string& bytes) {
    return input_error_of([&] { read_npy(scratch.write("a.npy", bytes)); });
  };
  EXPECT_THAT(reading("1,2,3\n"), HasSubstr("not a .npy file"));
  EXPECT_THAT(reading(npy("{'descr': '<U2', 'fortran_order': False, 'shape': (1,)}", "12345678")),
              HasSubstr("'<U2' is not supported"));
  EXPECT_THAT(reading(npy("{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': (1,)}", "1234")),
              HasSubstr("structured"));
  EXPECT_THAT(
      reading(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (99999999999, 99999999999)}", "")),
      HasSubstr("limit"));
}

TEST(Npy, RoundTripsAndNoticesEveryTruncation) {
  Scratch scratch;
  const std::string path = scratch.path("a.npy");
  EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
    Array array{{{static_cast<Scalar>(*rc::gen::inRange(0, 12)), *rc::gen::element(1U, 3U, 8U)},
                 *rc::gen::container<Shape>(*rc::gen::inRange<std::size_t>(1, 4),
                                            rc::gen::inRange<std::uint64_t>(1, 6))}};
    array.data.resize(array.type.bytes());
    generate(Random{seed}, array.type.element.scalar, 0, array.data);
    write_npy(path, array);
    const Array back = read_array(path, array.type.element, std::nullopt);
    const std::string whole = read_bytes(path);
    scratch.write("a.npy", whole.substr(0, seed % whole.size()));
    return back.type == array.type && back.data == array.data &&
           input_error_of([&] { read_npy(path); }).find("truncated") != std::string::npos;
  }));
}

}  // namespace
}  // namespace kernscope::core::test
