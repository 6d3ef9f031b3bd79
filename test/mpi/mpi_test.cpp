// The collectives, on any number of ranks. Inputs are seeded by rank, so each rank can work out every result.
#include <cmath>
#include <cstdlib>
#include <numeric>

#include <af/cuda.h>
#include <af/mpi.h>

#include "stand_ins.h"
#include "support/harness.h"

namespace {

int rank = 0, size = 1, last = 0;
using Lengths = std::vector<dim_t>;
constexpr af_binary_op add = AF_BINARY_ADD;
constexpr std::array ops{add, AF_BINARY_MUL, AF_BINARY_MIN, AF_BINARY_MAX};

// A rank that left a test early would hang the others.
class AbortOnFailure : public testing::EmptyTestEventListener {
    void OnTestPartResult(const testing::TestPartResult &result) override {
        if (result.failed() && running) MPI_Abort(MPI_COMM_WORLD, 1);
    }

  public:
    static inline bool running = false;
};

class Session : public testing::Environment {
    void SetUp() override {
        EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "MPI_Init", afx_mpi_create(out, MPI_COMM_WORLD, 0));
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        last = size - 1;
        AbortOnFailure::running = true;
        testing::UnitTest::GetInstance()->listeners().Append(new AbortOnFailure);
    }

    void TearDown() override {
        afx_mpi_comm comm = nullptr, never_released = nullptr;
        EXPECT_OK(afx_mpi_create(&comm, MPI_COMM_WORLD, 0));
        EXPECT_OK(afx_mpi_create(&never_released, MPI_COMM_WORLD, 0));
        AbortOnFailure::running = false;
        MPI_Finalize();
        Array x(column(f32, {1}));
        EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "MPI_Finalize", afx_mpi_all_reduce(out, x, add, comm));
        EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "MPI_Finalize", afx_mpi_set_checks(comm, false));
        EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "MPI_Finalize", afx_mpi_create(out, MPI_COMM_WORLD, 0));
        EXPECT_OK(afx_mpi_release(comm));
        EXPECT_SAME(x, column(f32, {1}));
    }
};

const auto *const session = testing::AddGlobalTestEnvironment(new Session);

class World : public testing::Test {
  protected:
    void SetUp() override { ASSERT_OK(afx_mpi_create(&comm, MPI_COMM_WORLD, 0)); }
    void TearDown() override { EXPECT_OK(afx_mpi_release(comm)); }
    afx_mpi_comm comm = nullptr;
};

bool uses_nccl(afx_mpi_comm comm) {
    bool result = false;
    EXPECT_OK(afx_mpi_uses_nccl(&result, comm));
    return result;
}

enum Way { plain, unchecked, in_pieces, by_stand_in };

class Collective : public World, public testing::WithParamInterface<Way> {
  protected:
    void SetUp() override {
        if (GetParam() == by_stand_in && (active_backend() != AF_BACKEND_CPU || !pretend_gpu(rank)))
            GTEST_SKIP() << "NCCL's stand-in needs the CPU backend and nccl.h";
        if (GetParam() == in_pieces) piece = set_piece_bytes(48);
        World::SetUp();
        EXPECT_TRUE(GetParam() != by_stand_in || uses_nccl(comm));
        EXPECT_OK(afx_mpi_set_checks(comm, GetParam() != unchecked));
    }

    void TearDown() override {
        World::TearDown();
        pretend_gpu(-1);
        if (piece) set_piece_bytes(piece);
        EXPECT_EQ(open_nccl_communicators(), 0);
    }

    size_t piece = 0;
};

INSTANTIATE_TEST_SUITE_P(Each, Collective, testing::Values(plain, unchecked, in_pieces, by_stand_in));

// Small enough that products on a few ranks are exact even in f16.
Tensor input_of(int owner, af_dtype type, Dims dims) { return random_integers(type, dims, owner + 1, -3, 3); }

Value combined(af_binary_op op, Value a, Value b, bool complex) {
    if (op == add || op == AF_BINARY_MUL) return op == add ? a + b : a * b;
    auto key = [&](Value x) { return std::tuple(complex ? std::norm(x) : 0, x.real(), x.imag()); };
    return (key(a) < key(b)) == (op == AF_BINARY_MIN) ? a : b;
}

Tensor reduced(af_binary_op op, const std::function<Tensor(int)> &input) {
    Tensor total = input(0);
    for (int other = 1; other < size; other++) {
        Tensor x = input(other);
        total = generate(x.type, x.dims,
                         [&](dim_t i) { return combined(op, total[i], x[i], is_complex(x.type)); });
    }
    return total;
}

Tensor share_of(const Tensor &x, int dim, const Lengths &lengths) {
    Dims dims = x.dims.with(dim, lengths[rank]);
    dim_t first = std::accumulate(lengths.begin(), lengths.begin() + rank, dim_t{0});
    return generate(x.type, dims, [&](dim_t i) {
        Dims at = dims.coordinates(i);
        return x.at(at.with(dim, at[dim] + first));
    });
}

// Calls the body with shares that are equal, uneven, in part empty and all empty, along dimensions that are
// the last in memory and that are not. Its `given` is null where the lengths need not be passed.
void for_each_split(const std::function<void(af_dtype, Dims whole, int dim, const Lengths &,
                                             const dim_t *given, Form)> &body) {
    Lengths equal(size, 5), uneven(size, 4), ragged(size), empty(size);
    uneven[0]++;
    for (int other = 0; other < size; other++) ragged[other] = other * 7 % 10;
    int turn = 0;
    std::vector<Form> each = forms();
    for (af_dtype type : thorough() ? sample(all_types()) : Types{s16})
        for (auto [dims, dim] :
             {std::pair<Dims, int>{{1}, 0}, {{3, 1}, 1}, {{1, 3}, 0}, {{2, 1, 3, 2}, 1}, {{2, 3}, 3}})
            for (const Lengths *lengths : {&equal, &uneven, &ragged, &empty}) {
                Dims whole = dims.with(dim, std::accumulate(lengths->begin(), lengths->end(), dim_t{0}));
                SCOPED_TRACE(testing::Message() << name_of(type) << whole << " along " << dim);
                bool given = lengths == &ragged || turn % 3 == 0;
                body(type, whole, dim, *lengths, given ? lengths->data() : nullptr,
                     each[turn++ % each.size()]);
            }
}

TEST_P(Collective, AllReduce) {
    sweep(all_types(), {{0, 2}, {1}, {37}, {5, 4}, {3, 2, 2, 3}}, [&](af_dtype type, Dims dims, Form form) {
        auto input = [&](int owner) { return input_of(owner, type, dims); };
        for (af_binary_op op : ops)
            check(form, {input(rank)},
                  [&](af_array *out, const af_array *in) { return afx_mpi_all_reduce(out, in[0], op, comm); },
                  {reduced(op, input)});
    });
}

// Enough elements for MPI's vector loops.
TEST_P(Collective, ReducesIntegersOfAnySize) {
    for (af_dtype type : thorough() ? integer_types() : Types{u64}) {
        auto input = [&](int owner) { return random_bits(type, 300, owner + 1); };
        for (af_binary_op op : ops) {
            // The reference would round these.
            if (size_of(type) == 8 && (op == add || op == AF_BINARY_MUL)) continue;
            Array y;
            EXPECT_OK(afx_mpi_all_reduce(y.out(), Array(input(rank)), op, comm));
            EXPECT_SAME(y, reduced(op, input));
        }
    }
}

TEST_P(Collective, ComparesUnsignedIntegersAsUnsigned) {
    for (auto [type, large] : {std::pair{u8, Real(200)}, {u16, 60000}, {u32, 3e9}, {u64, 0x1.8p63}}) {
        auto input = [type = type, large = large](int owner) {
            return generate(type, size, [&](dim_t i) { return Value(i == owner ? large : 1); });
        };
        for (af_binary_op op : {AF_BINARY_MIN, AF_BINARY_MAX}) {
            Array x(input(rank)), y;
            EXPECT_OK(afx_mpi_all_reduce(y.out(), x, op, comm));
            EXPECT_SAME(y, reduced(op, input));
            EXPECT_OK(afx_mpi_reduce_scatter(y.out(), x, op, 0, nullptr, comm));
            EXPECT_SAME(y, column(type, {op == AF_BINARY_MAX || size == 1 ? large : 1}));
        }
    }
}

TEST_P(Collective, RunsOnTheLegacyStream) {
    if (!uses_nccl(comm)) GTEST_SKIP() << "MPI carries the data, and uses no stream";
    bool real = GetParam() != by_stand_in;
    if (real) {
        EXPECT_OK(afx_set_cuda_stream(nullptr));
    }
    pretend_trouble(ON_THE_LEGACY_STREAM);
    auto input = [](int owner) { return random_integers(s32, 777, owner + 1, 1, 1000); };
    Array y;
    EXPECT_OK(afx_mpi_all_reduce(y.out(), Array(input(rank)), add, comm));
    EXPECT_SAME(y, reduced(add, input));
    if (real) {
        EXPECT_OK(afx_unset_cuda_stream());
    }
}

TEST_P(Collective, ReduceScatter) {
    int turn = 0;
    for_each_split(
        [&](af_dtype type, Dims whole, int dim, const Lengths &lengths, const dim_t *given, Form form) {
            auto input = [&](int owner) { return input_of(owner, type, whole); };
            af_binary_op op = ops[turn++ / 3 % ops.size()];
            Array y;
            EXPECT_OK(afx_mpi_reduce_scatter(y.out(), Array(input(rank), form), op, dim, given, comm));
            EXPECT_SAME(y, share_of(reduced(op, input), dim, lengths));
        });
}

TEST_P(Collective, Broadcast) {
    int root = 0;
    sweep(all_types(), {{0, 2}, {1}, {37}, {5, 4}, {3, 2, 2, 3}}, [&](af_dtype type, Dims dims, Form form) {
        root = (root + 1) % size;
        Tensor x = input_of(root, type, dims);
        Array y;
        EXPECT_OK(afx_mpi_broadcast(y.out(), rank == root ? Array(x, form) : Array(), root, comm));
        EXPECT_SAME(y, x);
    });
}

TEST_P(Collective, ScatterAndGather) {
    int root = 0;
    for_each_split([&](af_dtype type, Dims whole, int dim, const Lengths &lengths, const dim_t *given,
                       Form form) {
        root = (root + 1) % size;
        Tensor x = random_tensor(type, whole), own = share_of(x, dim, lengths);
        Array y;
        EXPECT_OK(afx_mpi_scatter(y.out(), rank == root ? Array(x, form) : Array(), dim, given, root, comm));
        EXPECT_SAME(y, own);
        EXPECT_OK(afx_mpi_gather(y.out(), Array(own, form), dim, given, root, comm));
        EXPECT_SAME(y, rank == root ? x : Tensor(type, whole.with(dim, 0)));
        for (const dim_t *told : {lengths.data(), static_cast<const dim_t *>(nullptr)}) {
            EXPECT_OK(afx_mpi_all_gather(y.out(), Array(own, form), dim, told, comm));
            EXPECT_SAME(y, x);
        }
    });
}

TEST_P(Collective, Exchange) {
    sweep(all_types(), {{0, 2}, {1}, {40}, {5, 4}}, [&](af_dtype type, Dims dims, Form form) {
        auto input = [&](int owner) { return input_of(owner, type, dims.with(0, dims[0] + owner)); };
        int next = (rank + 1) % size, previous = (rank + last) % size;
        Tensor edge = input_of(9, type, input(previous).dims);
        Array x(input(rank), form), like(edge, form), y;
        EXPECT_OK(afx_mpi_exchange(y.out(), x, next, like, previous, comm));
        EXPECT_SAME(y, input(previous));
        EXPECT_OK(afx_mpi_exchange(y.out(), x, next ? next : MPI_PROC_NULL, like,
                                   rank ? previous : MPI_PROC_NULL, comm));
        EXPECT_SAME(y, rank ? input(previous) : edge);
    });
}

TEST_F(World, ExtremesSkipNaN) {
    for (af_dtype type : sample({f32, f64, c32})) {
        Array x(generate(type, size + 1, [](dim_t i) { return i == rank ? Value(-i) : Value(NAN); })), y;
        for (af_binary_op op : {AF_BINARY_MIN, AF_BINARY_MAX}) {
            EXPECT_OK(afx_mpi_all_reduce(y.out(), x, op, comm));
            EXPECT_SAME(y,
                        generate(type, size + 1, [](dim_t i) { return i < size ? Value(-i) : Value(NAN); }));
        }
    }
}

TEST_F(World, ExtremesTellApartMagnitudesPastTheLargestDouble) {
    if (size == 1) GTEST_SKIP() << "needs two ranks";
    const Value greater(1.5e308, 1.7e308), less(1.6e308, 1.3e308);
    Array y;
    EXPECT_OK(afx_mpi_all_reduce(y.out(), Array(column(c64, {rank ? less : greater})), AF_BINARY_MAX, comm));
    EXPECT_SAME(y, column(c64, {greater}));
}

TEST_F(World, AnyByteButZeroIsTrue) {
    const signed char byte = rank % 2 ? -2 : 2;
    Array x, y;
    EXPECT_OK(af_create_array(x.out(), &byte, afx_dims(1), b8));
    EXPECT_OK(afx_mpi_all_reduce(y.out(), x, add, comm));
    EXPECT_SAME(y, column(b8, {1}));
}

TEST_F(World, TheRootsResultIsNotItsLockedInput) {
    if (active_backend() != AF_BACKEND_CPU) GTEST_SKIP() << "writes through a host pointer";
    Array x(column(f32, {1})), y;
    void *pointer = nullptr;
    ASSERT_OK(af_get_device_ptr(&pointer, x));
    EXPECT_OK(afx_mpi_broadcast(y.out(), x, 0, comm));
    *static_cast<float *>(pointer) = 2;
    EXPECT_OK(af_unlock_array(x));
    EXPECT_SAME(y, column(f32, {1}));
}

TEST_F(World, OneRanksFaultReachesAll) {
    Array x(Tensor(f32, {4, 3})), y;
    auto if_last = [](auto odd, auto usual) { return rank == last ? odd : usual; };
    Lengths fours(size, 4), fives(size, 5), negative(size, -1), huge(size, dim_t{1} << 56);
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "in is null", afx_mpi_all_reduce(out, if_last(Array(), x), add, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "out is null",
                        afx_mpi_broadcast(rank == last ? nullptr : out, x, 0, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "op is 7",
                        afx_mpi_all_reduce(out, x, if_last(static_cast<af_binary_op>(7), add), comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dim is 4", afx_mpi_all_gather(out, x, if_last(4, 0), nullptr, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dim is -1",
                        afx_mpi_reduce_scatter(out, x, add, if_last(-1, 0), nullptr, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "root is -1", afx_mpi_gather(out, x, 0, nullptr, if_last(-1, 0), comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "root is", afx_mpi_scatter(out, x, 0, nullptr, if_last(size, 0), comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "to is", afx_mpi_exchange(out, x, if_last(size, rank), x, rank, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "like is null",
                        afx_mpi_exchange(out, x, rank, if_last(Array(), x), rank, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not receive",
                        afx_mpi_exchange(out, x, rank, x, if_last(MPI_PROC_NULL, rank), comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not send",
                        afx_mpi_exchange(out, x, if_last(MPI_PROC_NULL, rank), x, rank, comm));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "like is",
                        afx_mpi_exchange(out, x, rank, if_last(Array(Tensor(f32, 12)), x), rank, comm));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "in has 4",
                        afx_mpi_all_gather(out, x, 0, if_last(fives, fours).data(), comm));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "add up", afx_mpi_scatter(out, x, 0, fives.data(), 0, comm));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "add up", afx_mpi_reduce_scatter(out, x, add, 0, huge.data(), comm));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "is -1", afx_mpi_scatter(out, x, 0, negative.data(), 0, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "flags", afx_mpi_create(out, MPI_COMM_WORLD, if_last(4, 0)));

    // The room for the result is taken after the first meeting.
    Array wide(Tensor(f32, 1 << 16));
    if (rank == last) af_device_gc(), afx_set_memory_limit(1);
    EXPECT_ERROR(AF_ERR_NO_MEM, afx_mpi_scatter(out, wide, 0, nullptr, 0, comm));
    afx_set_memory_limit(0);

    EXPECT_OK(afx_mpi_all_reduce(y.out(), x, add, comm));
    EXPECT_SAME(y, Tensor(f32, {4, 3}));
}

TEST_F(World, RanksThatDisagreeAllGetAnError) {
    if (size == 1) GTEST_SKIP() << "needs two ranks";
    bool odd = rank == last;
    Array x(Tensor(f32, {4, 3})), shape(Tensor(f32, odd ? Dims(3, 4) : Dims(4, 3))),
        type(Tensor(odd ? s32 : f32, 4));
    Lengths fours(size, 4);
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "[3 4 1 1] on rank", afx_mpi_all_reduce(out, shape, add, comm));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "must match", afx_mpi_reduce_scatter(out, shape, add, 0, nullptr, comm));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "except along dim", afx_mpi_gather(out, shape, 0, nullptr, 0, comm));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "s32 on rank", afx_mpi_all_reduce(out, type, add, comm));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "s32 on rank", afx_mpi_all_gather(out, type, 0, fours.data(), comm));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "like",
                        afx_mpi_exchange(out, type, last - rank, type, last - rank, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "op is", afx_mpi_all_reduce(out, x, odd ? AF_BINARY_MAX : add, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "root is", afx_mpi_broadcast(out, x, rank, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dim is", afx_mpi_all_gather(out, x, odd, nullptr, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "lengths",
                        afx_mpi_all_gather(out, x, 0, odd ? nullptr : fours.data(), comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "checks", afx_mpi_set_checks(comm, odd));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "called afx_mpi_broadcast",
                        odd ? afx_mpi_broadcast(out, x, 0, comm) : afx_mpi_all_reduce(out, x, add, comm));
}

TEST_F(World, NeedsItsOwnDevice) {
    if (active_backend() == AF_BACKEND_CPU) GTEST_SKIP() << "needs a second backend";
    EXPECT_OK(af_set_backend(rank == last ? AF_BACKEND_CPU : active_backend()));
    EXPECT_ERROR_SAYING(AF_ERR_DEVICE, "another device",
                        afx_mpi_all_reduce(out, Array(Tensor(f32, 1)), add, comm));
}

TEST(Communicator, MayHoldSomeRanksOnMixedBackends) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, -rank, &half);
    EXPECT_OK(af_set_backend(rank % 2 ? AF_BACKEND_CPU : active_backend()));
    afx_mpi_comm comm = nullptr;
    EXPECT_OK(afx_mpi_create(&comm, half, AFX_MPI_KEEP_DEVICE));
    MPI_Comm_free(&half);
    Array x(column(s32, {Real(rank)})), y;
    EXPECT_OK(afx_mpi_broadcast(y.out(), x, 0, comm));
    EXPECT_SAME(y, column(s32, {Real(std::min(rank | 1, last))}));
    EXPECT_OK(afx_mpi_release(comm));

    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a live", afx_mpi_broadcast(out, x, 0, comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a live", afx_mpi_broadcast(out, x, 0, x));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a live", afx_mpi_release(comm));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "MPI_COMM_NULL", afx_mpi_create(out, MPI_COMM_NULL, 0));
}

TEST(Communicator, GivesTheRanksOfANodeTheDevicesInTurn) {
    int count = 0, device = -1;
    EXPECT_OK(af_get_device_count(&count));
    // Only PoCL is told to have several, and other drivers may list devices of other kinds beside them.
    if (count == 1 || thorough()) GTEST_SKIP() << "needs several devices of one kind";
    for (unsigned flags : {0U, unsigned{AFX_MPI_KEEP_DEVICE}}) {
        afx_mpi_comm comm = nullptr;
        EXPECT_OK(af_set_device(count - 1));
        EXPECT_OK(afx_mpi_create(&comm, MPI_COMM_WORLD, flags));
        EXPECT_OK(af_get_device(&device));
        EXPECT_EQ(device, flags ? count - 1 : rank % count);
        EXPECT_OK(afx_mpi_release(comm));
    }
}

TEST(Communicator, TakesNcclOnlyIfEveryRankHasItsOwnGpu) {
    if (active_backend() != AF_BACKEND_CPU || !pretend_gpu(rank))
        GTEST_SKIP() << "NCCL's stand-in needs the CPU backend and nccl.h";
    auto takes_nccl = [](int address, unsigned flags) {
        afx_mpi_comm comm = nullptr;
        pretend_gpu(address);
        EXPECT_OK(afx_mpi_create(&comm, MPI_COMM_WORLD, flags));
        bool taken = uses_nccl(comm);
        EXPECT_OK(afx_mpi_release(comm));
        return taken;
    };
    EXPECT_TRUE(takes_nccl(rank, 0));
    EXPECT_EQ(takes_nccl(rank == last ? 0 : rank, 0), size == 1);
    EXPECT_FALSE(takes_nccl(rank, rank == last ? AFX_MPI_NO_NCCL : 0));
    EXPECT_FALSE(takes_nccl(rank == last ? -1 : rank, 0));
    pretend_gpu(-1);
}

TEST(Communicator, ReportsTroubleWithNcclOrOneRanksStream) {
    if (active_backend() != AF_BACKEND_CPU || !pretend_gpu(rank))
        GTEST_SKIP() << "NCCL's stand-in needs the CPU backend and nccl.h";
    afx_mpi_comm comm = nullptr;
    Array x(column(f32, {1}));
    EXPECT_OK(afx_mpi_create(&comm, MPI_COMM_WORLD, 0));
    pretend_trouble(rank == last ? STREAM_CAPTURED : NO_TROUBLE);
    EXPECT_ERROR_SAYING(AF_ERR_NOT_SUPPORTED, "captured", afx_mpi_all_reduce(out, x, add, comm));
    pretend_trouble(NETWORK_FAULT);
    EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "NCCL's work", afx_mpi_all_reduce(out, x, add, comm));
    EXPECT_OK(afx_mpi_release(comm));
    pretend_gpu(-1);
}

// Bytes that count up from an offset, with a prime period.
Array counting(dim_t length, int offset) {
    afx_begin();
    af_array places = afx_add(afx_range(afx_dims(length), 0, s64), offset);
    Array kept(afx_keep(afx_cast(afx_mod(places, 251), u8)));
    EXPECT_OK(afx_end());
    return kept;
}

TEST_F(World, MovesMoreThan2To31Bytes) {
    if (!std::getenv("GPUARRAY_TEST_LARGE") || size != 2)
        GTEST_SKIP() << "needs 2 ranks, 14 GB and GPUARRAY_TEST_LARGE=1";
    constexpr dim_t length = (dim_t{1} << 31) + 1000;
    const Lengths lengths{7, length - 7};
    auto expect_equal = [](Array &actual, const Array &expected) {
        afx_begin();
        EXPECT_EQ(actual.dims(), expected.dims());
        EXPECT_EQ(afx_any_true_all(afx_neq(af_array(actual), af_array(expected))), 0);
        EXPECT_OK(afx_end());
        actual.reset();
        af_device_gc();
    };
    auto own = [&] { return counting(lengths[rank], 7 * rank); };
    Array y;
    EXPECT_OK(afx_mpi_broadcast(y.out(), counting(length, rank), 1, comm));
    expect_equal(y, counting(length, 1));
    EXPECT_OK(
        afx_mpi_exchange(y.out(), counting(length, rank), 1 - rank, counting(length, 0), 1 - rank, comm));
    expect_equal(y, counting(length, 1 - rank));
    EXPECT_OK(afx_mpi_scatter(y.out(), counting(length, 0), 0, lengths.data(), 0, comm));
    expect_equal(y, own());
    EXPECT_OK(afx_mpi_all_gather(y.out(), own(), 0, nullptr, comm));
    expect_equal(y, counting(length, 0));

    // Sums run in four bytes an element.
    const Lengths quarters{7, length / 4 - 7};
    auto term = [&] { return counting(length / 4, 0); };
    EXPECT_OK(afx_mpi_all_reduce(y.out(), term(), AF_BINARY_MAX, comm));
    expect_equal(y, term());
    EXPECT_OK(afx_mpi_reduce_scatter(y.out(), term(), AF_BINARY_MAX, 0, quarters.data(), comm));
    expect_equal(y, counting(quarters[rank], 7 * rank));
}

} // namespace
