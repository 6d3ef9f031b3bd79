// safetensors files. Those that are read were put together here, from the format's description.
#include "support/calls.h"
#include "support/files.h"
#include "support/names.h"

namespace {

using namespace std::string_literals;

std::string file_of(const std::string &header, const std::string &data) {
    std::string length;
    for (int shift = 0; shift < 64; shift += 8) length += char(header.size() >> shift);
    return length + header + data;
}

std::string entry(const std::string &dtype, const std::string &shape, size_t begin, size_t end) {
    return R"({"dtype":")" + dtype + R"(","shape":[)" + shape + R"(],"data_offsets":[)" +
           std::to_string(begin) + "," + std::to_string(end) + "]}";
}

std::string only(const std::string &dtype, const std::string &shape, const std::string &data) {
    return file_of("{\"x\":" + entry(dtype, shape, 0, data.size()) + "}", data);
}

class Safetensors : public testing::Test {
  protected:
    af_err read(af_array *out, const std::string &bytes, const char *name = "x") const {
        write_file(path, bytes);
        return afx_read_safetensors(out, path.c_str(), name);
    }
    Tensor load(const std::string &bytes, const char *name = "x") const {
        Array x;
        EXPECT_OK(read(x.out(), bytes, name));
        return x ? download(x) : Tensor();
    }
    af_err write(const Names &names, const std::vector<af_array> &arrays,
                 const unsigned *ndims = nullptr) const {
        return afx_write_safetensors(path.c_str(), arrays.size(), pointers_to(names).data(), arrays.data(),
                                     ndims);
    }
    Names list() const {
        const char **names = nullptr;
        EXPECT_OK(afx_list_safetensors(&names, path.c_str()));
        return take_names(names);
    }

    Folder folder;
    std::string path = folder.path("model.safetensors");
};

TEST_F(Safetensors, ReadsRowsScalarsAndNothing) {
    std::string file =
        file_of(R"({ "__metadata__": {"format": "pt"}, "z\u00e9":)" + entry("I16", "", 6, 8) +
                    ",\n\"x\":" + entry("U8", "2,3", 0, 6) + ",\"none\":" + entry("F32", "0,5", 6, 6) +
                    ",\"odd\":" + entry("F4", "2", 8, 9) + "}   ",
                "\1\2\3\4\5\6\xfe\xff\0"s);
    EXPECT_SAME(load(file), Tensor(u8, {2, 3}, {1, 4, 2, 5, 3, 6}));
    EXPECT_SAME(load(file, "zé"), column(s16, {-2}));
    EXPECT_SAME(load(file, "none"), Tensor(f32, {0, 5}));
    EXPECT_EQ(list(), Names({"zé", "x", "none", "odd"}));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "F4", read(out, file, "odd"));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "no tensor named", read(out, file, "__metadata__"));

    af_array handles[2];
    ASSERT_OK(afx_read_safetensors_many(handles, path.c_str(), 2, pointers_to({"zé", "none"}).data()));
    EXPECT_SAME(Array(handles[0]), column(s16, {-2}));
    EXPECT_SAME(Array(handles[1]), Tensor(f32, {0, 5}));
}

TEST_F(Safetensors, WidensNarrowFloats) {
    EXPECT_SAME(load(only("F8_E4M3", "5", "\x38\x7e\x81\x7f\x7c")), column(f32, {1, 448, -0x1p-9, NAN, 384}));
    EXPECT_SAME(load(only("F8_E5M2", "5", "\x3c\x7b\x01\xfc\x7d")),
                column(f32, {1, 57344, 0x1p-16, -INFINITY, NAN}));
    EXPECT_SAME(load(only("F8_E4M3", "0,2", "")), Tensor(f32, {0, 2}));
}

TEST_F(Safetensors, KeepsBfloats) {
    Array stored, again, wide;
    ASSERT_OK(read(stored.out(), only("BF16", "2,2", "\x80\x3f\x49\xc0\x80\x7f\x01\x00"s), "x"));
    ASSERT_OK(afx_write_safetensors(path.c_str(), 1, pointers_to({"x"}).data(), stored.address(), nullptr));
    ASSERT_OK(afx_read_safetensors(again.out(), path.c_str(), "x"));
    EXPECT_EQ(again.type(), afx_bf16);
    ASSERT_OK(af_cast(wide.out(), again, f32));
    EXPECT_SAME(wide, Tensor(f32, {2, 2}, {1, INFINITY, -3.140625, 0x1p-133}));
}

TEST_F(Safetensors, WritesTheWidestFirstAndTheRanksItIsGiven) {
    const unsigned ndims[] = {4, 0};
    ASSERT_OK(
        write({"a\"\n", "b"}, {Array(Tensor(u8, {2, 2}, {1, 2, 3, 4})), Array(column(s16, {5}))}, ndims));
    std::string header =
        R"({"a\"\n":)" + entry("U8", "2,2,1,1", 2, 6) + ",\"b\":" + entry("I16", "", 0, 2) + "}";
    header.append(-header.size() % 8, ' ');
    EXPECT_EQ(read_file(path), file_of(header, "\5\0\1\3\2\4"s));
}

TEST_F(Safetensors, ReadsBackWhatItWrote) {
    sweep(without(all_types(), {c64}), {{0, 3}, {1}, {90, 70}, {2, 3, 4, 5}},
          [&](af_dtype type, Dims dims, Form form) {
              Tensor x = type == b8 ? random_tensor(type, dims) : random_bits(type, dims);
              ASSERT_OK(write({"x", "four"}, {Array(x, form), Array(four)}));
              EXPECT_SAME(load(read_file(path)), x);
          });
}

TEST_F(Safetensors, ReadsOneTensorWithoutTheRest) {
    const size_t huge = size_t(1) << 40;
    std::string start = file_of("{\"x\":" + entry("U8", "1", 0, 1) +
                                    ",\"huge\":" + entry("U8", std::to_string(huge), 1, huge + 1) + "}",
                                "\7");
    write_file(path, start);
    if (truncate(path.c_str(), off_t(start.size() + huge)))
        GTEST_SKIP() << "The file system has no sparse file of 1 TiB.";
    Array x;
    ASSERT_OK(afx_read_safetensors(x.out(), path.c_str(), "x"));
    EXPECT_SAME(x, column(u8, {7}));
}

TEST_F(Safetensors, RefusesDamage) {
    const std::string whole = only("U8", "4", "abcd"), x = entry("U8", "1", 0, 1);
    for (size_t length = 0; length < whole.size(); length++)
        EXPECT_ERROR_SAYING(AF_ERR_ARG, length > 8 ? "cut off" : "not a safetensors",
                            read(out, whole.substr(0, length)));
    const std::pair<std::string, const char *> faults[] = {
        {whole + "e", "bytes follow"},
        {only("U8", "5", "abcd"), "disagree"},
        {only("F32", "4294967296,4294967296", ""), "disagree"},
        {only("U8", "-1", ""), "not a length"},
        {only("U8", "1.0", "a"), "not a length"},
        {file_of("{\"x\":" + x + ",\"x\":" + x + "}", "a"), "duplicate"},
        {file_of("{\"x\":" + x + ",\"y\":" + x + "}", "a"), "overlap"},
        {file_of("{\"x\":" + entry("U8", "1", 1, 2) + "}", "ab"), "gap"},
        {file_of(R"({"x":{"dtype":"U8","shape":[1]}})", "a"), "data_offsets"},
        {file_of("{\"x\":" + std::string(100000, '['), ""), "depth"},
        {"\xff\xff\xff\xff\xff\xff\xff\xff{}", "cut off"},
        {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
    };
    for (const auto &fault : faults) EXPECT_ERROR_SAYING(AF_ERR_ARG, fault.second, read(out, fault.first));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "16 MiB", read(out, file_of("{}" + std::string(16 << 20, ' '), "")));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "dimensions", read(out, only("U8", "1,1,1,1,1,1,1,1,2", "ab")));
}

TEST_F(Safetensors, AFailedWriteLeavesTheOldFile) {
    Array x(random_bits(f32, {100, 100}));
    write_file(path, "old");
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "twice", write({"a", "a"}, {x, x}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "UTF-8", write({"\xff"}, {x}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "format's own", write({"__metadata__"}, {x}));
    for (unsigned ndims : {0, 1, 9}) EXPECT_ERROR_SAYING(AF_ERR_SIZE, "ndims[0]", write({"a"}, {x}, &ndims));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "c64", write({"a"}, {Array(Tensor(c64, {1}))}));
    EXPECT_EQ(on_a_full_disk([&] { return write({"a"}, {x}); }), AF_ERR_RUNTIME);
    EXPECT_EQ(read_file(path), "old");
    EXPECT_EQ(folder.files(), 1);
}

} // namespace
