// Files that version 1.0.0 wrote, byte for byte. They must open whole in every later one.
#include <cmath>

#include "support/files.h"
#include "support/harness.h"

namespace {

using namespace std::string_literals;

std::string from_hex(const std::string &digits) {
    std::string bytes;
    for (size_t i = 0; i < digits.size(); i += 2) bytes += char(std::stoi(digits.substr(i, 2), nullptr, 16));
    return bytes;
}

class OlderFiles : public testing::Test {
  protected:
    const char *holding(const std::string &bytes) const {
        write_file(path, bytes);
        return path.c_str();
    }
    Folder folder;
    std::string path = folder.path("file");
    Array x;
};

TEST_F(OlderFiles, SavedArraysOpenAndTakeAnAppend) {
    const char *file = holding(from_hex("01030000000500000066697273742d000000000000000001000000000000"
                                        "000300000000000000010000000000000001000000000000000000c03f00"
                                        "0000c00000807f0000000021000000000000000300000000000000000300"
                                        "00000000000001000000000000000100000000000000040000006c617374"
                                        "27000000000000000d010000000000000002000000000000000100000000"
                                        "0000000300000000000000fdfeff000102"));
    int index = -1;
    ASSERT_OK(af_save_array(&index, "more", Array(column(u8, {7})), file, true));
    EXPECT_EQ(index, 3);
    ASSERT_OK(af_read_array_key(x.out(), file, "first"));
    EXPECT_SAME(x, Tensor(f32, {1, 3}, {1.5, -2, INFINITY}));
    ASSERT_OK(af_read_array_index(x.out(), file, 1));
    EXPECT_SAME(x, Tensor(c64, {0, 3}));
    ASSERT_OK(af_read_array_key(x.out(), file, "last"));
    EXPECT_SAME(x, Tensor(s8, {1, 2, 1, 3}, {-3, -2, -1, 0, 1, 2}));
    ASSERT_OK(af_read_array_index(x.out(), file, 3));
    EXPECT_SAME(x, column(u8, {7}));
}

TEST_F(OlderFiles, NpyOpens) {
    const std::string start = "\x93NUMPY\x01\x00v\x00"s;
    ASSERT_OK(afx_read_npy(x.out(),
                           holding(start + "{'descr': '<i2', 'fortran_order': True, 'shape': (3, 1, 2), }" +
                                   std::string(56, ' ') + "\n" + from_hex("fdfffeffffff000001000200"))));
    EXPECT_SAME(x, Tensor(s16, {3, 1, 2}, {-3, -2, -1, 0, 1, 2}));
    ASSERT_OK(
        afx_read_npy(x.out(), holding(start + "{'descr': '|b1', 'fortran_order': False, 'shape': (3,), }" +
                                      std::string(60, ' ') + "\n" + from_hex("010001"))));
    EXPECT_SAME(x, column(b8, {1, 0, 1}));
}

TEST_F(OlderFiles, MatrixMarketOpens) {
    ASSERT_OK(afx_read_mtx(
        x.out(),
        holding("%%MatrixMarket matrix array real general\n2 2\n0.100000001\n-inf\nnan\n9.9999461e-41\n"),
        f32));
    EXPECT_SAME(x, Tensor(f32, {2, 2}, {0.1, -INFINITY, NAN, 1e-40}));
    ASSERT_OK(afx_read_mtx(
        x.out(), holding("%%MatrixMarket matrix array integer general\n1 2\n18446744073709551615\n0\n"),
        u64));
    EXPECT_SAME(x, Tensor(u64, {1, 2}, {18446744073709551615.0L, 0}));
    Array sparse;
    ASSERT_OK(afx_read_mtx(
        sparse.out(),
        holding("%%MatrixMarket matrix coordinate complex general\n2 3 2\n2 1 0.100000001 0.5\n1 3 1 -2\n"),
        c32));
    ASSERT_OK(af_sparse_to_dense(x.out(), sparse));
    EXPECT_SAME(x, Tensor(c32, {2, 3}, {0, {0.1, 0.5}, 0, 0, {1, -2}, 0}));
}

} // namespace
