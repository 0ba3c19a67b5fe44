// Files as people really save them must give what clean ones give.

#include <fmt/format.h>
#include <png.h>

#include <numeric>

#include "model/data/npy.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/support/files.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

std::string replaced(const std::string& text, char from, const std::string& to) {
  std::string result;
  for (const char letter : text) result += letter == from ? to : std::string(1, letter);
  return result;
}

/// From Latin-1.
std::string utf16(const std::string& text, bool big_endian) {
  std::string result = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : text) result += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return result;
}

/// Each `?` of the texts stands for an accented letter.
const std::map<std::string, std::function<std::string(const std::string&)>> kHabits{
    {"crlf", [](const std::string& text) { return replaced(text, '\n', "\r\n"); }},
    {"mark", [](const std::string& text) { return "\xef\xbb\xbf" + replaced(text, '?', "é"); }},
    {"utf16",
     [](const std::string& text) {
       return utf16(replaced(replaced(text, '?', "\xe9"), '\n', "\r\n"), false);
     }},
    {"utf16be", [](const std::string& text) { return utf16(text, true); }},
    {"latin1", [](const std::string& text) { return replaced(text, '?', "\xe9"); }},
    {"unended", [](const std::string& text) { return text.substr(0, text.size() - 1); }},
    {"tabs", [](const std::string& text) { return replaced(text, ' ', "\t"); }},
};

struct Language {
  std::string extension;
  std::string source;
  std::string launch;
};

const std::string kSizes = "kernel = 'k'\nglobal = 4\nargs = ['out']\n";

const std::vector<Language> kLanguages{
    {"CL",
     "// caf?\n#include \"one.h\"\nkernel void k(global float* out) { out[get_global_id(0)] = \\\n ONE; }\n",
     kSizes},
    {"CU", "// caf?\n#include \"one.h\"\n__global__ void k(float* out) { out[threadIdx.x] = \\\n ONE; }\n",
     kSizes},
    {"PTX",
     "// caf?\n.version 7.0\n.target sm_70\n.address_size 64\n.entry k(.param .u64 out) {\n.reg .u32 "
     "i;\n.reg .u64 p;\n"
     "ld.param.u64 p, [out];\nmov.u32 i, %tid.x;\nmad.wide.u32 p, i, 4, p;\nst.global.f32 [p], 1.5;\n}\n",
     kSizes},
    {"IL", "il_ps_2_0 ; caf?\ndcl_output_generic o0\ndcl_literal l0, 1.5, 0, 0, 0\nmov o0, l0.x\nend\n",
     "args.o0 = 'out'\n"},
    {"STENCIL", "# caf?\nrank = 1\ninputs = ['u']\nboundary = 'clamp'\ninit = 'u[p]+1.5'\n",
     "args = ['in', 'out']\n"},
};

TEST(SavedFiles, GiveTheSameResultHoweverTheyAreSavedAndWhereverTheyLie) {
  Scratch scratch;
  for (const auto& [extension, source, launch] : kLanguages) {
    if (extension == "CU" && !has_nvrtc()) continue;
    const std::string plan = fmt::format(
        "# caf?\nsource = 'K.{}'\nbuffers.in = {{ type = 'Float32', shape = 4, fill = 0 }}\n"
        "buffers.out = {{ type = 'FLOAT', shape = 4 }}\nexpect.out.fill = 1.5\n[[launch]]\n{}",
        extension, launch);
    for (const auto& [habit, save] : kHabits) {
      const std::string folder = fmt::format("mes données/{} {}/", habit, extension);
      scratch.write(fmt::format("{}K.{}", folder, extension), save(source));
      scratch.write(folder + "one.h", save("// caf?\n#define ONE 1.5f\n"));
      const ProcessResult result = kernscope({"run", scratch.write(folder + "RUN.TOML", save(plan))},
                                             {.environment = {"LC_ALL=de_DE.UTF-8"}, .folder = "/"});
      EXPECT_EQ(result.status, 0) << folder << ": " << result.out << result.err;
    }
  }
}

TEST(SavedFiles, MayBeMarkedHeadersThatIncludeEachOtherOnce) {
  Scratch scratch;
  scratch.write("lib/two.h",
                utf16("#pragma once\n#include \"deep/one.h\"\nenum { kTwo = 2 * kOne };\n", false));
  scratch.write("lib/deep/one.h", "\xef\xbb\xbf#pragma once\nenum { kOne = 1 };\n");
  for (const std::string start : {"kernel void k(global", "__global__ void k("}) {
    if (start.starts_with('_') && !has_nvrtc()) continue;
    const std::string source =
        scratch.write(start.starts_with('_') ? "k.cu" : "k.cl",
                      "#include \"lib/two.h\"\n#include \"lib/deep/one.h\"\n#include \"./lib/two.h\"\n" +
                          start + " int* out) { *out = kTwo; }");
    const ProcessResult result =
        kernscope({"view", source, "--global", "1", "--arg", "out=int[1]", "--csv", "-"});
    EXPECT_THAT(result.out, testing::StartsWith("2")) << result.err;
  }
}

class BufferFile : public testing::Test {
 protected:
  Array read(const std::string& name, const std::string& contents, const char* type = nullptr) {
    return read_array(scratch.write(name, contents),
                      type != nullptr ? std::optional(parse_element_type(type)) : std::nullopt, {});
  }
  std::string error_in(const std::string& name, const std::string& contents, const char* type = nullptr) {
    return input_error_of([&] { read(name, contents, type); });
  }

  /// Two rows of two pixels, whose values count from 1.
  static std::string png(png_uint_32 format) {
    png_image image{.version = PNG_IMAGE_VERSION, .width = 2, .height = 2, .format = format};
    std::vector<std::uint8_t> values(PNG_IMAGE_SIZE(image));
    std::iota(values.begin(), values.end(), 1);
    std::string file(1000, '\0');
    png_alloc_size_t size = file.size();
    png_image_write_to_memory(&image, file.data(), &size, 0, values.data(), 0, nullptr);
    return file.substr(0, size);
  }

  template <class T>
  static std::vector<T> values(const Array& array) {
    return KernelRun{.buffers = {{"", array}}}.values<T>("");
  }

  Scratch scratch;
};

TEST_F(BufferFile, MayBeAPictureInAnyTypeThatHoldsItsValues) {
  EXPECT_THAT(read("a.PNG", png(PNG_FORMAT_GRAY)).type.shape, ElementsAre(2, 2));
  EXPECT_THAT(read("a.png", png(PNG_FORMAT_RGB)).type.shape, ElementsAre(2, 2, 3));
  EXPECT_THAT(values<float>(read("a.png", png(PNG_FORMAT_GRAY), "float")), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(values<std::uint16_t>(read("a.png", png(PNG_FORMAT_LINEAR_Y))),
              ElementsAre(0x201, 0x403, 0x605, 0x807));
  const Array opaque = read("a.png", png(PNG_FORMAT_RGB), "uchar4");
  EXPECT_THAT(opaque.type.shape, ElementsAre(2, 2));
  EXPECT_THAT(values<std::uint32_t>(opaque), ElementsAre(0xff030201, 0xff060504, 0xff090807, 0xff0c0b0a));
  EXPECT_THAT(error_in("a.png", png(PNG_FORMAT_RGB), "float2"),
              HasSubstr("has 3 channels, but a float2 has 2"));
  EXPECT_THAT(error_in("a.png", png(PNG_FORMAT_LINEAR_Y), "uchar"), HasSubstr("513"));
  EXPECT_THAT(error_in("a.png", png(PNG_FORMAT_GRAY).substr(0, 60)), HasSubstr("cut short"));
  EXPECT_THAT(error_in("a.png", "GIF89a and more"), HasSubstr("not a whole PNG"));
}

TEST_F(BufferFile, IsNeverTextOrAnotherFormatTakenForRawBytes) {
  for (const char* name : {"a.csv", "a.TXT", "a.dat"})
    EXPECT_THAT(error_in(name, "1.5 2.5\n3.5 4.5\n", "float"), HasSubstr("numpy.loadtxt")) << name;
  for (const std::string& text : {std::string("# Temp °C\n1.5\n2.5\n33.5\n"),
                                  std::string("# \xb0"
                                              "C\r1.5\r2.5\r33\r"),
                                  std::string("1.5 2.5 3.25"), utf16("1.5\n2.5\n3", false)})
    EXPECT_THAT(error_in("a.dat", text, "float"), HasSubstr("numpy.loadtxt")) << text;
  EXPECT_THAT(values<float>(read("a.dat", {"\0\0\x80?\n\xd7#<", 8}, "float")), ElementsAre(1, 0.01F));
  write_npy(scratch.path("a.npy"), {{{}, {4}}, Bytes(4)});
  EXPECT_THAT(error_in("a.bin", read_bytes(scratch.path("a.npy")), "float"), HasSubstr("name it .npy"));
  EXPECT_EQ(read("a.bin", "1.5 2.5\n", "uchar").data.size(), 8U);
}

TEST_F(BufferFile, MayBeAnyVersionOfNpyWithBooleansOrNoAxes) {
  for (const char version : {'\1', '\2', '\3'}) {
    const std::string header = "{'descr': '|b1', 'fortran_order': False, 'shape': (), }\n";
    std::string length(version == '\1' ? 2 : 4, '\0');
    length[0] = static_cast<char>(header.size());
    const Array array =
        read("a.npy", fmt::format("{}NUMPY{}{}{}{}\1", '\x93', version, '\0', length, header));
    EXPECT_THAT(array.type.shape, ElementsAre(1));
    EXPECT_THAT(values<std::uint8_t>(array), ElementsAre(1));
  }
}

TEST_F(BufferFile, TakesOnlyAShapeThatKeepsItsRows) {
  write_npy(scratch.path("a.npy"), {{{Scalar::I32}, {3, 2, 4}}, Bytes(96)});
  const auto error = [&](const char* name, const char* type, const Shape& shape) {
    return input_error_of([&] { read_array(scratch.path(name), parse_element_type(type), shape); });
  };
  for (const Shape& shape : {Shape{24}, {6, 4}, {3, 8}, {1, 3, 2, 4}, {3, 2, 2, 2}})
    EXPECT_EQ(error("a.npy", "int", shape), "(no error)");
  EXPECT_EQ(error("a.npy", "int4", {3, 2}), "(no error)");
  EXPECT_THAT(error("a.npy", "int", {2, 3, 4}), HasSubstr("has the shape [3, 2, 4], but [2, 3, 4] is given"));
  EXPECT_THAT(error("a.npy", "int4", {2, 3}), HasSubstr("scramble"));
  scratch.write("a.png", png(PNG_FORMAT_RGB));
  EXPECT_THAT(error("a.png", "uchar", {3, 2, 2}),
              HasSubstr("has the shape [2, 2, 3], but [3, 2, 2] is given"));
}

TEST_F(BufferFile, MayHoldComplexNumbersInEitherByteOrder) {
  const auto npy = [](const std::string& type, const std::string& data) {
    const std::string header = "{'descr': '" + type + "', 'fortran_order': False, 'shape': (1,), }\n";
    return fmt::format("{}NUMPY\1{}{}{}{}{}", '\x93', '\0', static_cast<char>(header.size()), '\0', header,
                       data);
  };
  const Array single = read("a.npy", npy(">c8", {"?\x80\0\0@\0\0\0", 8}));
  EXPECT_EQ(single.type.element.name(), "float2");
  EXPECT_THAT(values<float>(single), ElementsAre(1, 2));
  EXPECT_THAT(read("a.npy", npy("<c16", std::string(16, '\0')), "double2").type.shape, ElementsAre(1));
  EXPECT_THAT(read("a.npy", npy("<c16", std::string(16, '\0')), "double").type.shape, ElementsAre(1, 2));
}

TEST_F(BufferFile, TextThatCannotBeToldIsNamed) {
  const std::string unmarked = utf16("source = 'k.cl'\n", false).substr(2);
  EXPECT_THAT(input_error_of([&] { read_launch_file(scratch.write("a.toml", unmarked)); }),
              HasSubstr("UTF-16 without a byte-order mark"));
}

}  // namespace
}  // namespace kernscope::core::test
