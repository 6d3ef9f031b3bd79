// .npz files. test/differential/test_files.py passes them to and from NumPy and SciPy.
#include <cstring>

#include "support/calls.h"
#include "support/files.h"
#include "support/names.h"

namespace {

class Npz : public testing::Test {
  protected:
    af_err write(const Names &names, const std::vector<af_array> &arrays, bool compress = false) const {
        return afx_write_npz(path.c_str(), arrays.size(), pointers_to(names).data(), arrays.data(), compress);
    }
    Names list() const {
        const char **names = nullptr;
        EXPECT_OK(afx_list_npz(&names, path.c_str()));
        return take_names(names);
    }
    // Changes a 32-bit field of the first member's entry in the directory.
    void patch_directory(size_t offset, uint32_t value) const {
        std::string bytes = read_file(path);
        std::memcpy(&bytes[bytes.rfind("PK\1\2") + offset], &value, sizeof value);
        write_file(path, bytes);
    }

    Folder folder;
    std::string path = folder.path("arrays.npz");
};

TEST_F(Npz, ReadsBackWhatItWrote) {
    bool compress = false;
    sweep(all_types(), {{0, 3}, {1}, {90, 70}, {2, 3, 4, 5}}, [&](af_dtype type, Dims dims, Form form) {
        Tensor x = type == b8 ? random_tensor(type, dims) : random_bits(type, dims);
        ASSERT_OK(write({"x", "größe/1"}, {Array(x, form), Array(four)}, compress = !compress));
        EXPECT_EQ(list(), Names({"x", "größe/1"}));
        Array back;
        ASSERT_OK(afx_read_npz(back.out(), path.c_str(), "x"));
        EXPECT_SAME(back, x);
    });
}

TEST_F(Npz, ReadsManyOrNone) {
    Names names;
    std::vector<Array> arrays;
    for (int i = 0; i < 300; i++) names.push_back(std::to_string(i)), arrays.emplace_back(filled(2, i));
    ASSERT_OK(write(names, {arrays.begin(), arrays.end()}));
    std::reverse(names.begin(), names.end());
    std::vector<af_array> back(names.size());
    ASSERT_OK(afx_read_npz_many(back.data(), path.c_str(), names.size(), pointers_to(names).data()));
    for (int i = 0; i < 300; i++) EXPECT_SAME(Array(back[i]), filled(2, 299 - i));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "no array named \"300\"",
                        afx_read_npz_many(out, path.c_str(), 2, pointers_to({"1", "300"}).data()));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "leave out the .npy", afx_read_npz(out, path.c_str(), "1.npy"));
}

TEST_F(Npz, KeepsASparseMatrixAndItsStorage) {
    const Tensor values(f32, {2, 3}, {1.5, -20, 0, 0, 0, 4});
    for (af_storage storage : {AF_STORAGE_CSR, AF_STORAGE_CSC, AF_STORAGE_COO}) {
        Array x, back, dense;
        af_storage kept = AF_STORAGE_DENSE;
        ASSERT_OK(af_create_sparse_array_from_dense(x.out(), Array(values), storage));
        ASSERT_OK(afx_write_sparse_npz(path.c_str(), x, true));
        ASSERT_OK(afx_read_sparse_npz(back.out(), path.c_str()));
        ASSERT_OK(af_sparse_get_storage(&kept, back));
        ASSERT_OK(af_sparse_to_dense(dense.out(), back));
        EXPECT_EQ(kept, storage);
        EXPECT_SAME(dense, values);
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "arrays[0]", write({"x"}, {x}));
    }
    ASSERT_OK(write({"x"}, {Array(four)}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "holds no sparse matrix", afx_read_sparse_npz(out, path.c_str()));
}

TEST_F(Npz, NoDamageGivesWrongValues) {
    for (bool compress : {false, true}) {
        ASSERT_OK(write({"x"}, {Array(four)}, compress));
        const std::string whole = read_file(path);
        for (size_t at = 0; at < whole.size(); at++) {
            write_file(path, whole.substr(0, at));
            EXPECT_ERROR(AF_ERR_ARG, afx_read_npz(out, path.c_str(), "x")) << at;
            std::string changed = whole;
            changed[at] ^= 0x10;
            write_file(path, changed);
            Array x;
            EXPECT_TRUE(afx_read_npz(x.out(), path.c_str(), "x") != AF_SUCCESS || same(x, four)) << at;
        }
    }
}

TEST_F(Npz, TakesNoSizeOnTrust) {
    enum { COMPRESSED_SIZE = 20, SIZE = 24 };
    ASSERT_OK(write({"x"}, {Array(four)}, true));
    patch_directory(SIZE, 4000000000);
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "claims more bytes", afx_read_npz(out, path.c_str(), "x"));
    patch_directory(COMPRESSED_SIZE, 3000000000);
    EXPECT_ERROR(AF_ERR_ARG, afx_read_npz(out, path.c_str(), "x"));

    ASSERT_OK(write({"x"}, {Array(random_bits(f64, {340000}))}, true));
    patch_directory(SIZE, 2600000000);
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "limit of 2 GiB", afx_read_npz(out, path.c_str(), "x"));
}

TEST_F(Npz, AFailedWriteLeavesTheOldFile) {
    Array x(random_bits(f32, {100, 100}));
    write_file(path, "old");
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "twice", write({"a", "a"}, {x, x}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "UTF-8", write({"\xff"}, {x}));
    for (const char *name : {"../up", "/root", "a/../../b", "..\\up"})
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "slash", write({name}, {x}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "longer", write({std::string(70000, 'a')}, {x}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "count is 0", write({}, {}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "arrays[1]", write({"a", "b"}, {x, nullptr}));
    for (bool compress : {false, true})
        EXPECT_EQ(on_a_full_disk([&] { return write({"a"}, {x}, compress); }), AF_ERR_RUNTIME);
    EXPECT_EQ(read_file(path), "old");
    EXPECT_EQ(folder.files(), 1);
}

TEST_F(Npz, RefusesBadArguments) {
    const char **names = nullptr;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "No such file", afx_list_npz(&names, path.c_str()));
    ASSERT_OK(afx_write_npy(Array(four), path.c_str()));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a zip archive", afx_list_npz(&names, path.c_str()));
    EXPECT_EQ(names, nullptr);
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "names", afx_list_npz(nullptr, path.c_str()));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "name", afx_read_npz(out, path.c_str(), nullptr));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "path", afx_read_sparse_npz(out, nullptr));
    path = "/dev/null";
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a regular file", write({"a"}, {Array(four)}));
}

} // namespace
