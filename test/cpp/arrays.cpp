// Arrays, their operators and their parts.
#include <memory>
#include <thread>

#include "cpp/checks.hpp"

using af::array;
using af::dim4;
using af::end;
using af::seq;
using af::span;

// ArrayFire's layouts, which programs built against its headers have compiled in.
static_assert(sizeof(array) == 8 && sizeof(array::array_proxy) == 8 && sizeof(dim4) == 32);
static_assert(sizeof(seq) == 40 && sizeof(af::index) == 32 && sizeof(af::exception) == 1040);
static_assert(sizeof(af::Window) == 24 && sizeof(af::timer) == 16);
static_assert(!std::is_trivially_copyable_v<dim4> && !std::is_trivially_destructible_v<seq>);

static afx_stats stats() {
    afx_stats now = AFX_STATS_INIT;
    afx_get_stats(&now);
    return now;
}

CASE(Constructors) {
    EXPECT(array().dims() == dim4(0) && array().type() == f32);
    EXPECT(array(2, 3, u8).bytes() == 6);
    const short data[] = {1, 2, 3, 4};
    EXPECT(array(2, 2, data).type() == s16 && has(array(2, 2, data), {1, 2, 3, 4}));
    EXPECT(array({1.0, 2.0}).type() == f64);
    EXPECT(array(counting(6), 2, 3).dims() == dim4(2, 3));
    EXPECT_THROWS(AF_ERR_SIZE, array(dim4(2, 2), {1, 2, 3}));
}

CASE(CopiesAreIndependent) {
    array a = counting(3), b = a, &same = a;
    a(0) = 7;
    b += 1;
    a = std::move(same);
    EXPECT(has(a, {7, 1, 2}) && has(b, {1, 2, 3}));
    b = 4;
    EXPECT(has(b, {4, 4, 4}));
}

CASE(HostAccessChecksTheType) {
    const array a = counting(3) + 5;
    const std::unique_ptr<float, void (*)(const void *)> host(a.host<float>(), af::freeHost);
    EXPECT(host.get()[2] == 7 && a(1).scalar<float>() == 6);
    EXPECT_THROWS(AF_ERR_TYPE, a.host<int>());
    EXPECT_THROWS(AF_ERR_TYPE, a.scalar<double>());
    EXPECT_THROWS(AF_ERR_ARG, a.dims(4));
}

CASE(EachOperator) {
    const array a = {6, 3}, b = {2, 3};
    EXPECT(has(a + b, {8, 6}) && has(a - b, {4, 0}) && has(a * b, {12, 9}) && has(a / b, {3, 1}));
    EXPECT(has(a % 4, {2, 3}) && has(12 / a, {2, 4}) && has(-a, {-6, -3}) && has(~a, {-7, -4}));
    EXPECT(has(a == b, {0, 1}) && has(a != b, {1, 0}) && has(a < 6, {0, 1}) && has(a <= 6, {1, 1}));
    EXPECT(has(a > b, {1, 0}) && has(3 >= a, {0, 1}) && has(!(a - b), {0, 1}));
    EXPECT(has((a - b) && b, {1, 0}) && has((a - b) || b, {1, 1}));
    EXPECT(has(a & b, {2, 3}) && has(a | 1, {7, 3}) && has(a ^ b, {4, 0}));
    EXPECT(has(a << 1, {12, 6}) && has(a >> 1, {3, 1}));
}

CASE(TypesOfNumbers) {
    const auto of = [](af::dtype type) { return af::constant(1, 2, type); };
    EXPECT((of(f32) * 0.5).type() == f32 && (of(s32) * 0.5).type() == f32 && (of(f16) + 1).type() == f16);
    EXPECT((of(u8) + 1).type() == s32 && (of(s32) + 1u).type() == u32);
    EXPECT((of(f32) + af::cdouble(0, 1)).type() == c32 && (of(f64) + af::cfloat(0, 1)).type() == c64);
    EXPECT(has(af::constant(16777217LL, 1) * 1.0, {16777217}));
    EXPECT(has(of(u8) * char(3), {3, 3}) && has(of(b8) + char(2), {3, 3}) && (of(b8) && true).type() == b8);
    EXPECT(af::constant(char(42), 2, b8)(1).scalar<char>() == 42 && af::constant(char(42), 0, b8).isempty());
    EXPECT(af::constant(42, 2, b8).scalar<char>() == 1);
    EXPECT(has(of(u32) > -1, {1, 1}));
}

CASE(NumbersAreNotCutToTheArraysType) {
    const array integers = {1, 4, 16777217};
    array a = integers;
    a *= 0.5;
    EXPECT(has(a, {0.5, 2, 8388608.5}));
    a = integers;
    a *= 2.0;
    EXPECT(a.type() == s32 && has(a, {2, 8, 33554434}));
    EXPECT(has(pow(integers(seq(2)), 0.5), {1, 2}));
    EXPECT(has(clamp(integers, 1.5, af::Inf), {1.5, 4, 16777217}));
    array bytes = af::constant(200, 1, u8);
    EXPECT(has(min(bytes, 300.0), {200}) && has(max(bytes, -1.0), {200}));
    bytes += -1;
    EXPECT(bytes.type() == u8 && has(bytes, {199}));
    bytes /= 300;
    EXPECT(has(bytes, {0}));
}

CASE(Reading) {
    const array a = counting({2, 3});
    EXPECT(has(a(1, span), {1, 3, 5}) && has(a.col(end), {4, 5}) && has(a.cols(0, 1).row(1), {1, 3}));
    EXPECT(has(a(end - 1), {4}) && a(span).dims() == dim4(6));
    EXPECT(array(a.row(0))(seq(2)).dims() == dim4(1, 2));
    EXPECT(has(a(array({5, 0})), {5, 0}) && has(a(a > 3), {4, 5}) &&
           has(a(span, a.row(0) > 1), {2, 3, 4, 5}));
    EXPECT(has(-a(1), {-1}));
    EXPECT_THROWS(AF_ERR_SIZE, a(2, 0).eval());
}

CASE(Writing) {
    array a = counting({2, 3});
    a.col(0) = a.col(2);
    a(1, span) *= 2;
    a(array({2})) = array({9}); // s32 into f32
    EXPECT(a.type() == f32 && has(a, {4, 10, 9, 6, 4, 10}));
    a(a > 9) -= 3;
    a(a == 4) = array({1.f, 2.f});
    EXPECT(has(a, {1, 7, 9, 6, 2, 7}));
    a(a > 100) = 0;
    a(array()) = 0;
    a(seq(0)) = 0;
    EXPECT(has(a, {1, 7, 9, 6, 2, 7}));
    array column = counting(2);
    column(1, 0, end) = 5;
    EXPECT(has(column, {0, 5}));
}

CASE(AFailedWriteChangesNothing) {
    array a = counting({2, 2});
    EXPECT_THROWS(AF_ERR_SIZE, a(seq(3)) = counting(2));
    EXPECT_THROWS(AF_ERR_SIZE, a(4) = 1);
    EXPECT_THROWS(AF_ERR_SIZE, a(0, 0, 1) = 1);
    EXPECT_THROWS(AF_ERR_ARG, a(seq(-1, 0)) = 1);
    EXPECT_THROWS(AF_ERR_TYPE, a(a > 0) += af::cfloat(0, 1));
    EXPECT(has(a, {0, 1, 2, 3}));
}

CASE(AWriteThroughAChainReachesTheArray) {
    array a = counting({2, 3});
    a.row(0).col(1) = 99;
    a.cols(1, 2).row(1)(end) += 10;
    EXPECT(has(a, {0, 1, 99, 3, 4, 15}));
}

CASE(AProxySeesLaterValuesAndOutlivesItsArrayAndKeys) {
    auto owner = std::make_unique<array>(counting(4));
    auto part = (*owner)(array({3, 1}));
    const auto copy = part;
    *owner += 10;
    EXPECT(has(part, {13, 11}));
    owner.reset();
    EXPECT(has(part, {13, 11}) && has(copy, {13, 11}));
    const auto inner = [&] { return counting(4)(seq(1, 3))(end); }();
    EXPECT(has(inner, {3}));
    af::index key = array({0});
    key = af::index(array({2}));
    EXPECT(has(counting(4)(key), {2}));
}

CASE(ThreadsIndexOneArray) {
    const array a = counting(8);
    const auto work = [&] {
        for (int i = 0; i < 200; i++) EXPECT(array(a)(i % 8).elements() == a(i % 8).elements());
    };
    std::thread other(work);
    work();
    other.join();
}

CASE(AProxysPointerAndLockAreTheArrays) {
    array a = counting({2, 3});
    EXPECT(a.col(0).device<void>() == a.device<void>() && a.col(1).isLocked());
    if (af::getActiveBackend() != AF_BACKEND_OPENCL)
        EXPECT(a.col(2).device<float>() == a.device<float>() + 4);
    EXPECT(*std::unique_ptr<_cl_mem *>(a.device<_cl_mem *>()) == a.device<void>()); // a cl_mem
    a.col(1).unlock();
    EXPECT(!a.isLocked());
    EXPECT_THROWS(AF_ERR_ARG, a.row(0).device<float>());
    dim_t count = 0;
    EXPECT(af_get_elements(&count, a.row(0).get()) == AF_SUCCESS && count == 3);
}

CASE(IndexingEvaluatesNothing) {
    const array a = counting({100, 100});
    af::sync();
    const afx_stats before = stats();
    const array row = (a * 2 + 1)(0, span);
    EXPECT(stats().kernels_launched == before.kernels_launched);
    row.eval();
    af::sync();
    EXPECT(stats().bytes_written - before.bytes_written == row.bytes());
}

CASE(WritingAColumnCostsAColumn) {
    array a = counting({500, 500});
    af::sync();
    const afx_stats before = stats();
    for (int i = 0; i < 10; i++) {
        a.col(i) = a.col(i + 20) * 2;
        a.col(i + 40) += 1;
        a.col(i + 60).row(3) = 1;
        a.eval();
    }
    af::sync();
    // Each of the 30 writes may also store its column apart.
    EXPECT(stats().bytes_written - before.bytes_written <= 2 * 30 * a.col(0).bytes());
    EXPECT(has(a(3, seq(9, 69, 20)), {2 * 14503, 14503, 24504, 1}));
}

CASE(AMaskedFillIsOneKernel) {
    array a = counting(1000);
    af::sync();
    const afx_stats before = stats();
    a(a > 2.5) = 0;
    a.eval();
    af::sync();
    EXPECT(stats().kernels_launched - before.kernels_launched == 1);
    EXPECT(af::sum<int>(a) == 3);
}

CASE(Sequences) {
    EXPECT(has(seq(3), {0, 1, 2}) && has(seq(2, 2, -1), {2}) && has(seq(1, 0, -0.5), {1, 0.5, 0}));
    EXPECT(has(seq(3) * 2 + 1, {1, 3, 5}) && has(2 - seq(3), {2, 1, 0}) && has(seq(2) * 0, {0, 0}));
    EXPECT(seq(0, 0.3, 0.1).size == 4 && has(seq(0), {}) && counting(3)(seq(0)).isempty());
    EXPECT(has(counting(3)(seq(end)), {0, 1, 2}));
    EXPECT_THROWS(AF_ERR_ARG, seq(0, 3, 0));
    EXPECT_THROWS(AF_ERR_ARG, seq(3, 0));
    EXPECT_THROWS(AF_ERR_ARG, span + 1);
    EXPECT_THROWS(AF_ERR_SIZE, array(seq(end)).eval());
}

CASE(Gfor) {
    const array a = counting({2, 3});
    array b = af::constant(0, 2, 3);
    gfor(seq i, 3) {
        EXPECT(a(span, i).dims() == dim4(2, 1, 1, 3));
        b(span, i) = a(span, i) + sum(a(span, i)) * i;
    }
    EXPECT(has(b, {0, 1, 7, 8, 22, 23}));
    gfor(seq i, 2) b(span, i) = array({1.f, 2.f});
    EXPECT(has(b, {1, 2, 1, 2, 22, 23}));
    gfor(seq i, 2) b(0, i) = sum(flat(a(0, 0)) + a(span, i + 1));
    EXPECT(has(b.row(0), {5, 9, 22}));
}

CASE(BatchModeAlwaysEnds) {
    const array a = counting(3);
    gfor(seq i, 3) break;
    EXPECT(!af::gforGet());
    EXPECT_THROWS(AF_ERR_RUNTIME, gfor(seq i, 3) a(a > 1));
    EXPECT_THROWS(AF_ERR_ARG, gfor(seq i, 3) gfor(seq j, 3) a(j));
    EXPECT_THROWS(AF_ERR_SIZE, af::batchFunc(a, counting(2), af::operator+));
    EXPECT(!af::gforGet());
    EXPECT(af::batchFunc(a, a.T(), af::operator<).dims() == dim4(3, 3));
}

CASE(NestedJoinsWriteEachElementOnce) {
    const af::array a = counting(2), b = af::eval(a + 2), held = join(0, b, a);
    afx_stats before = AFX_STATS_INIT, after = AFX_STATS_INIT;
    afx_get_stats(&before);
    const af::array all = af::eval(join(0, join(0, a, b), join(0, b * 2, a)));
    afx_get_stats(&after);
    EXPECT(after.bytes_written - before.bytes_written == all.bytes());
    EXPECT(has(all, {0, 1, 2, 3, 4, 6, 0, 1}) && has(join(0, held, a), {2, 3, 0, 1, 0, 1}) &&
           has(held, {2, 3, 0, 1}));
    EXPECT(has(join(1, join(0, a, b), held), {0, 1, 2, 3, 2, 3, 0, 1}));
}

CASE(ALoopIsNotCutBetweenAGridsInteriorAndItsEdges) {
    constexpr int rounds = 60;
    const af::seq mid(1, af::end - 1), low(0, af::end - 2), high(2, af::end);
    af::array p = counting({20, 20});
    afx_stats before = AFX_STATS_INIT, after = AFX_STATS_INIT;
    afx_get_stats(&before);
    for (int round = 0; round < rounds; round++) {
        p(mid, mid) = 0.25 * (p(low, mid) + p(high, mid) + p(mid, low) + p(mid, high));
        p.row(af::end) = p.row(af::end - 1);
        p.col(0) = p.col(1);
        p.row(0) = p.row(1);
        p.col(af::end) = 0;
    }
    p.eval();
    afx_get_stats(&after);
    EXPECT(after.kernels_launched - before.kernels_launched == rounds);
}

CASE(WritingToADrawTakesNoSecondBuffer) {
    size_t before = 0, after = 0, unused = 0;
    af::array a = af::randu(1000), zeros = af::eval(af::constant(0, 10));
    af::deviceGC();
    af::deviceMemInfo(&unused, &before, &unused, &unused);
    a(af::seq(10)) = zeros;
    af::deviceMemInfo(&unused, &after, &unused, &unused);
    EXPECT(after == before && af::count<int>(a) == 990);
}
