// Vendors' routines stay inside their operands and workspaces.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <memory>

#include "support/dlpack.h"
#include "support/residuals.h"

namespace {

constexpr af_mat_prop none = AF_MAT_NONE;

// Host memory that ends where a stretch that cannot be read begins.
class Fenced {
  public:
    explicit Fenced(size_t bytes) {
        size_t page = sysconf(_SC_PAGESIZE), readable = (bytes + page - 1) / page * page;
        length = readable + fence;
        base = static_cast<char *>(mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        EXPECT_EQ(mprotect(base, readable, PROT_READ | PROT_WRITE), 0);
        start = base + readable - bytes;
    }
    Fenced(const Fenced &) = delete;
    Fenced &operator=(const Fenced &) = delete;
    ~Fenced() { munmap(base, length); }
    void *data() const { return start; }

  private:
    static constexpr size_t fence = 1 << 16; // longer than any column here
    size_t length;
    char *base, *start;
};

// On the CPU, every array has a fence. OpenCL runs the same routines, on buffers that the driver places.
class Bounds : public testing::Test {
  protected:
    void SetUp() override {
        if (active_backend() != AF_BACKEND_CPU) return;
        static std::map<void *, std::unique_ptr<Fenced>> blocks;
        af_memory_manager m = nullptr;
        ASSERT_OK(af_create_memory_manager(&m));
        af_memory_manager_set_alloc_fn(m, [](void *, void **ptr, int, unsigned, dim_t *dims, unsigned size) {
            auto block = std::make_unique<Fenced>(dims[0] * size);
            *ptr = block->data();
            blocks[*ptr] = std::move(block);
            return AF_SUCCESS;
        });
        af_memory_manager_set_unlock_fn(m,
                                        [](void *, void *ptr, int) { return blocks.erase(ptr), AF_SUCCESS; });
        ASSERT_OK(af_set_memory_manager(m));
        ASSERT_OK(af_release_memory_manager(m));
    }

    void TearDown() override {
        if (active_backend() != AF_BACKEND_CPU) return;
        ASSERT_OK(af_unset_memory_manager());
    }
};

Types complexes() { return thorough() ? sample({c32, c64}) : Types{c32}; }

// Whether the factors, taken from the right, do to a vector what x does. That is far cheaper than their
// product.
testing::AssertionResult are_factors_of(const Tensor &x, const Tensors &factors) {
    Tensor probe = random_tensor(x.type, x.dims[1]), result = probe;
    for (auto factor = factors.rbegin(); factor != factors.rend(); ++factor) result = *factor * result;
    return agrees(result, x * probe, x.type, std::max(x.dims[0], x.dims[1]), norm_of(x) * norm_of(probe));
}

void expect_svd(const Tensor &x, af_array in, bool in_place) {
    Array u, s, vt;
    ASSERT_OK((in_place ? af_svd_inplace : af_svd)(u.out(), s.out(), vt.out(), in));
    EXPECT_TRUE(
        are_factors_of(x, {download(u), diagonal_of(download(s), x.dims[0], x.dims[1]), download(vt)}));
}

// OpenBLAS 0.3.21's complex gemv reads a step past its vector when the rows leave 2 over a multiple of 4.
TEST_F(Bounds, OfComplexProductsWithAVector) {
    for (af_dtype type : complexes())
        for (dim_t k : {1, 7, 64, 65, 130}) {
            check_product(type, none, {6, k}, none, {k, 1}, Form::packed);
            check_product(type, none, {1, k}, AF_MAT_TRANS, {6, k, 2}, Form::packed);
            // The last row of a matrix, whose elements lie far apart.
            Tensor a = random_integers(type, {6, k}), rows = random_integers(type, {50, k}, 2);
            std::array<af_seq, 2> last{{{49, 49, 1}, af_span}};
            Array row, y;
            ASSERT_OK(af_index(row.out(), Array(rows), 2, last.data()));
            ASSERT_OK(af_matmul(y.out(), Array(a), row, none, AF_MAT_TRANS));
            EXPECT_SAME(y, product(a, generate(type, k, [&](dim_t i) { return rows[50 * i + 49]; })));
        }
}

TEST_F(Bounds, OfComplexDecompositions) {
    Shapes shapes = {{6, 6}, {10, 7}, {30, 6}, {66, 66}};
    if (thorough()) shapes.insert(shapes.end(), {{140, 140}, {180, 180}, {260, 260}});
    for (af_dtype type : complexes())
        for (Dims dims : shapes) {
            SCOPED_TRACE(testing::Message() << name_of(type) << dims);
            Tensor x = random_tensor(type, dims), b = random_tensor(type, dims[0]);
            Array in(x), first, second, third;
            expect_svd(x, in, false);
            // Without fences, the rest is not worth its kernels.
            if (dims[0] > 140 || active_backend() != AF_BACKEND_CPU) continue;
            expect_svd(x, Array(x), true);
            ASSERT_OK(af_qr(first.out(), second.out(), third.out(), in));
            EXPECT_TRUE(are_factors_of(x, {download(first), download(second)}));
            EXPECT_OK(af_qr_inplace(first.out(), Array(x)));
            EXPECT_OK(af_lu_inplace(first.out(), Array(x), true));
            EXPECT_OK(af_lu_inplace(first.out(), Array(adjoint(x)), true));
            EXPECT_OK(af_pinverse(first.out(), in, 1e-6, none));
            ASSERT_OK(af_solve(first.out(), in, Array(b), none));
            if (dims[0] != dims[1]) continue;
            EXPECT_TRUE(solves(x, download(first), b));
            EXPECT_OK(afx_eig(first.out(), second.out(), in));
            Tensor definite =
                tabulate(type, dims, [&](Dims at) { return at[0] == at[1] ? 20 * dims[0] : x.at(at); });
            for (bool upper : {false, true}) {
                int info = -1;
                EXPECT_OK(afx_eigh(first.out(), second.out(), in, upper));
                EXPECT_OK(
                    af_solve(first.out(), Array(definite), Array(b), upper ? AF_MAT_UPPER : AF_MAT_LOWER));
                EXPECT_OK(af_cholesky_inplace(&info, Array(definite), upper));
                EXPECT_EQ(info, 0);
            }
        }
}

TEST(UsersMemory, IsNotReadPastItsEnd) {
    if (active_backend() != AF_BACKEND_CPU) GTEST_SKIP() << "only the CPU computes on host memory";
    for (Dims dims : {Dims(140, 140), Dims(140)}) {
        Tensor x = random_integers(c64, dims), a = random_integers(c64, {6, 140});
        std::vector<unsigned char> bytes = x.bytes();
        Fenced memory(bytes.size());
        std::memcpy(memory.data(), bytes.data(), bytes.size());
        std::array<int64_t, 2> shape{dims[0], dims[1]}, strides{1, dims[0]};
        constexpr int host = 1, complex_code = 5;
        DLManagedTensorVersioned tensor{1, 0, nullptr,      nullptr, 0, memory.data(), host,
                                        0, 2, complex_code, 128,     1, shape.data(),  strides.data(),
                                        0};
        Array in, y;
        ASSERT_OK(afx_from_dlpack_versioned(in.out(), &tensor, nullptr));
        ASSERT_OK(af_matmul(y.out(), Array(a), in, none, none));
        EXPECT_SAME(y, product(a, x));
        expect_svd(x, in, true);
    }
}

// LAPACK counts a workspace of 32 elements for each column in an int. Where that is too dear to reach, these
// still take more columns than go to a routine at once.
dim_t many_columns() { return thorough() ? 1 << 27 : (1 << 22) + 3; }

Array repeated(const Tensor &x, dim_t times) {
    Array tiled;
    EXPECT_OK(af_tile(tiled.out(), Array(x), 1, times, 1, 1));
    return tiled;
}

// Every column of x is this one.
void expect_columns(af_array x, const Tensor &expected) {
    for (auto extreme : {af_min, af_max}) {
        Array found;
        ASSERT_OK(extreme(found.out(), x, 1));
        EXPECT_SAME(found, expected, {30, norm_of(expected)});
    }
}

TEST(Workspace, OfLeastSquaresWithManyColumns) {
    Array x;
    ASSERT_OK(af_solve(x.out(), Array(Tensor(f32, {3, 2}, {1, 1, 1, 0, 1, 2})),
                       repeated(column(f32, {1, 3, 5}), many_columns()), none));
    expect_columns(x, column(f32, {1, 2}));
    x.reset();
    EXPECT_OK(af_device_gc());
}

TEST(Workspace, OfQrWithManyColumns) {
    Array q, r, tau;
    ASSERT_OK(af_qr(q.out(), r.out(), tau.out(), repeated(column(f32, {3, 4}), many_columns())));
    EXPECT_SAME(q, Tensor(f32, {2, 2}, {-0.6L, -0.8L, -0.8L, 0.6L}), {8});
    expect_columns(r, column(f32, {-5, 0}));
    r.reset();
    EXPECT_OK(af_device_gc());
}

} // namespace
