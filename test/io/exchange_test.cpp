// DLPack tensors and .npy files. sharing/peers.py tries them with NumPy, CuPy and PyTorch themselves.
#include <thread>

#include "support/dlpack.h"
#include "support/files.h"
#include "support/harness.h"

namespace {

using namespace std::string_literals;
using Managed = DLManagedTensorVersioned;

// Stands for another library: it has a tensor over one of our arrays, and counts the calls of its deleter.
struct Lender {
    explicit Lender(const Tensor &x) : memory(x) {
        EXPECT_OK(afx_to_dlpack_versioned(&loan, memory, nullptr));
        tensor = *loan;
        tensor.owner = this;
        tensor.deleter = [](Managed *self) { static_cast<Lender *>(self->owner)->deletions++; };
    }
    Lender(const Lender &) = delete;
    ~Lender() { loan->deleter(loan); }
    Array lend() {
        Array x;
        EXPECT_OK(afx_from_dlpack_versioned(x.out(), &tensor, nullptr));
        return x;
    }
    void overwrite(const Tensor &x) const {
        Array alias;
        EXPECT_OK(af_sync(-1));
        Managed other = *loan;
        other.deleter = nullptr;
        EXPECT_OK(afx_from_dlpack_versioned(alias.out(), &other, nullptr));
        EXPECT_OK(af_write_array(alias, x.bytes().data(), x.bytes().size(), afHost));
    }

    Array memory;
    Managed *loan = nullptr, tensor{};
    int deletions = 0;
};

TEST(DLPack, KeepsTypesShapesAndValues) {
    sweep(all_types(), mixed_shapes(), [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims);
        DLManagedTensor *tensor = nullptr;
        Array y;
        ASSERT_OK(afx_to_dlpack(&tensor, Array(x, form), nullptr));
        ASSERT_OK(afx_from_dlpack(y.out(), tensor, nullptr));
        EXPECT_SAME(y, x);
    });
}

TEST(DLPack, DescribesAViewWithoutACopy) {
    Array view(random_tensor(c64, {3, 4}), Form::strided);
    size_t buffers = locked_buffers();
    Managed *t = nullptr;
    ASSERT_OK(afx_to_dlpack_versioned(&t, view, nullptr));
    EXPECT_EQ(locked_buffers(), buffers);
    EXPECT_EQ(std::vector<int64_t>({t->major, t->ndim, t->code, t->bits, t->lanes}),
              std::vector<int64_t>({1, 2, 5, 128, 1}));
    EXPECT_EQ(std::vector({t->shape[0], t->shape[1], t->strides[0], t->strides[1]}),
              std::vector<int64_t>({3, 4, 1, 6}));
    view.reset();
    EXPECT_EQ(locked_buffers(), buffers);
    std::thread(t->deleter, t).join();
    EXPECT_EQ(locked_buffers(), buffers - 1);
}

TEST(DLPack, NoStridesMeansRowMajor) {
    Lender lender(Tensor(s32, {2, 3}, {1, 2, 3, 4, 5, 6}));
    lender.tensor.strides = nullptr;
    EXPECT_SAME(lender.lend(), Tensor(s32, {2, 3}, {1, 4, 2, 5, 3, 6}));
}

TEST(DLPack, TakesANegativeStrideAlsoAsCuPyWritesIt) {
    for (int64_t stride : {int64_t{-1}, (int64_t{1} << 62) - 1}) {
        Lender lender(column(f32, {1, 2, 3}));
        lender.tensor.byte_offset += 2 * sizeof(float);
        lender.tensor.strides = &stride;
        EXPECT_SAME(lender.lend(), column(f32, {3, 2, 1}));
    }
}

TEST(DLPack, CallsTheDeleterOnceAfterTheLastView) {
    Lender lender(column(f32, {1, 2, 3}));
    Array x = lender.lend(), view;
    af_seq tail = {1, 2, 1};
    ASSERT_OK(af_index(view.out(), x, 1, &tail));
    x.reset();
    EXPECT_EQ(lender.deletions, 0);
    EXPECT_SAME(view, column(f32, {2, 3}));
    view.reset();
    EXPECT_EQ(lender.deletions, 1);
}

TEST(DLPack, AResultDoesNotSeeLaterWrites) {
    Lender lender(column(f32, {1, 2}));
    Array x = lender.lend(), before, exported;
    ASSERT_OK(af_add(before.out(), x, x, false));
    ASSERT_OK(af_mul(exported.out(), lender.memory, lender.memory, false));
    lender.overwrite(column(f32, {7, 8}));
    EXPECT_SAME(before, column(f32, {2, 4}));
    EXPECT_SAME(exported, column(f32, {1, 4}));
    EXPECT_SAME(x, column(f32, {7, 8}));
}

TEST(DLPack, NeverWritesAReadOnlyOrOverlappingTensor) {
    const float values[] = {7, 8};
    for (bool overlapping : {false, true}) {
        Lender lender(column(f32, {1, 2}));
        int64_t zero = 0;
        lender.tensor.flags = !overlapping;
        if (overlapping) lender.tensor.strides = &zero;
        Array x = lender.lend();
        DLManagedTensor *plain = nullptr;
        EXPECT_EQ(afx_to_dlpack(&plain, x, nullptr), AF_ERR_ARG);
        EXPECT_EQ(af_lock_array(x), AF_ERR_ARG);
        ASSERT_OK(af_write_array(x, values, sizeof values, afHost));
        EXPECT_SAME(x, column(f32, {7, 8}));
        EXPECT_SAME(lender.memory, column(f32, {1, 2}));
    }
}

TEST(DLPack, ARefusedTensorStaysTheCallers) {
    Lender lender(column(f32, {1, 2}));
    static int64_t negative = -1, far = INT64_MAX;
    const std::pair<af_err, void (*)(Managed &)> faults[] = {
        {AF_ERR_NOT_SUPPORTED, [](Managed &t) { t.major = 2; }},
        {AF_ERR_NOT_SUPPORTED, [](Managed &t) { t.device_type = 10; }},
        {AF_ERR_ARR_BKND_MISMATCH, [](Managed &t) { t.device_type = t.device_type == 1 ? 2 : 1; }},
        {AF_ERR_TYPE, [](Managed &t) { t.code = 4, t.bits = 32; }},
        {AF_ERR_TYPE, [](Managed &t) { t.lanes = 2; }},
        {AF_ERR_SIZE, [](Managed &t) { t.ndim = 9; }},
        {AF_ERR_SIZE, [](Managed &t) { t.shape = &negative; }},
        {AF_ERR_SIZE, [](Managed &t) { t.strides = &far; }},
        {AF_ERR_ARG, [](Managed &t) { t.data = nullptr; }},
        {AF_ERR_ARG, [](Managed &t) { t.byte_offset = 1; }},
    };
    for (const auto &fault : faults) {
        Managed spoilt = lender.tensor;
        fault.second(spoilt);
        EXPECT_ERROR(fault.first, afx_from_dlpack_versioned(out, &spoilt, nullptr));
    }
    EXPECT_EQ(afx_from_dlpack_versioned(nullptr, &lender.tensor, nullptr), AF_ERR_ARG);
    EXPECT_EQ(lender.deletions, 0);
}

class Npy : public testing::Test {
  protected:
    af_err read(af_array *out, const std::string &header, const std::string &data = "", char version = 1) {
        write_file(path, "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
                             std::string(version > 1 ? 3 : 1, 0) + header + data);
        return afx_read_npy(out, path.c_str());
    }
    Folder folder;
    std::string path = folder.path("x.npy");
};

TEST_F(Npy, ReadsWhatItWrote) {
    sweep(all_types(), mixed_shapes(), [&](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims);
        Array y;
        ASSERT_OK(afx_write_npy(Array(x, form), path.c_str()));
        ASSERT_OK(afx_read_npy(y.out(), path.c_str()));
        EXPECT_SAME(y, x);
        EXPECT_EQ((read_file(path).size() - x.bytes().size()) % 64, 0U);
    });
}

TEST_F(Npy, ReadsEachOrderVersionAndSpelling) {
    const Tensor expected(s16, {2, 3}, {1, 4, 2, 5, 3, 6});
    Array x;
    ASSERT_OK(read(x.out(), "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }  \n",
                   "\1\0\2\0\3\0\4\0\5\0\6\0"s));
    EXPECT_SAME(x, expected);
    for (char version : {2, 3}) {
        ASSERT_OK(read(x.out(), "{\"shape\":(2L,3L,),\t\"fortran_order\" : True,\"descr\":\">i2\"}\r\n",
                       "\0\1\0\4\0\2\0\5\0\3\0\6"s, version));
        EXPECT_SAME(x, expected);
    }
}

TEST_F(Npy, NamesWhatItCannotRead) {
    auto header = [](const std::string &type, const std::string &shape) {
        return "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}";
    };
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "Python objects", read(out, header("'|O'", "(1,)")));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "records", read(out, header("[('a', '<f4')]", "(1,)")));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "<f16", read(out, header("'<f16'", "(1,)")));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "dimensions",
                        read(out, header("'|u1'", "(1, 1, 1, 1, 1, 1, 1, 1, 1)"), "x"));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "2^56", read(out, header("'|u1'", "(99999999999999999999,)")));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "cut off", read(out, header("'<f8'", "(1000000000000,)"), "x"));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dictionary", read(out, header("'|u1'", "(-1,)")));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dictionary", read(out, "{'descr': '|u1'}"));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "format 4.0", read(out, header("'|u1'", "()"), "x", 4));
    write_file(path, "PK\3\4");
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "npz", afx_read_npy(out, path.c_str()));
    EXPECT_EQ(afx_write_npy(nullptr, path.c_str()), AF_ERR_ARG);
    EXPECT_EQ(read_file(path), "PK\3\4");
    EXPECT_EQ(folder.files(), 1);
}

} // namespace
