// The functions and classes that do more than call the C API, and a few of each generated kind.
#include <sstream>

#include "cpp/checks.hpp"

using af::array;
using af::dim4;

CASE(Exceptions) {
    std::string text;
    try {
        counting(2) + counting(3);
    } catch (const std::exception &e) {
        text = e.what();
    }
    EXPECT(text.find("ArrayFire Exception (") == 0 && text.find(":203):\naf_add") != std::string::npos);
    EXPECT_THROWS(AF_ERR_NO_GFX, af::Window("title"));
    EXPECT_THROWS(AF_ERR_NO_MEM, af::allocHost<double>(size_t(1) << 62));
}

CASE(TheDefaultDimensionIsTheFirstLongOne) {
    const array row = array({3.f, 1.f, 2.f}).T();
    EXPECT(has(sum(row), {6}) && has(sum(row, -1, 0), {6}) && has(mean(row), {2}) &&
           has(accum(row), {3, 1, 2}));
    array values, positions;
    min(values, positions, row);
    EXPECT(has(values, {1}) && has(positions, {1}));
    sumByKey(positions, values, array({0, 0, 1}), row);
    EXPECT(has(values, {4, 2}) && has(positions, {0, 1}));
}

CASE(ResultsOnTheHostAreExact) {
    const long long odd = (1LL << 53) + 1;
    const array a = {1LL, odd, -odd};
    EXPECT(af::max<long long>(a) == odd && af::min<long>(a) == -odd &&
           af::sum<long long>(a(af::seq(2))) == odd + 1);
    long long value = 0;
    unsigned position = 0;
    af::max(&value, &position, a);
    EXPECT(value == odd && position == 1);
    EXPECT(af::constant(~0ULL, 1).scalar<unsigned long long>() == ~0ULL);
    EXPECT(has(af::count<array>(a), {3}) && af::allTrue<bool>(a));
    EXPECT(af::sum<af::cfloat>(af::constant(af::cfloat(1, 2), 3)) == af::cfloat(3, 6));
    EXPECT_THROWS(AF_ERR_ARG, af::sum<int>(af::constant(af::NaN, 1)));
}

CASE(Halves) {
    for (const double number : {-1.5, 0x1p-24, 65504.0, af::Inf}) {
        const auto value = af::max<af::half>(af::constant(number, 1));
        EXPECT(af::constant(value, 1).type() == f16 && has(af::constant(value, 1), {number}));
    }
}

CASE(ComplexNumbersOnTheHost) {
    const af::cdouble z(1, 2);
    EXPECT(z * z == af::cdouble(-3, 4) && 5.0 / z == conj(z) && abs(z * z) == 5 && z - af::cfloat(1, 1) != z);
    std::stringstream stream;
    af::cdouble back;
    dim4 shape;
    stream << z << ' ' << dim4(2, 3) * dim4(2);
    EXPECT(stream.str() == "(1, 2) 4 3 1 1");
    stream >> back >> shape;
    EXPECT(back == z && shape.ndims() == 2 && shape.elements() == 12);
}

CASE(InverseTransformsUndoTheTransforms) {
    for (const dim4 &shape : {dim4(4), dim4(4, 3), dim4(4, 3, 2)})
        EXPECT(near(idft(dft(counting(shape))), counting(shape)));
    const array a = counting({4, 3, 2});
    array b = fft3(a);
    ifft3InPlace(b);
    EXPECT(near(b, a) && near(ifft2(fft2(a)), a) && near(af::fftC2R<2>(af::fftR2C<2>(a), false, 0), a));
    EXPECT(near(ifft(fft(counting(3), 4)), array({0.f, 1.f, 2.f, 0.f})));
    EXPECT_THROWS(AF_ERR_NOT_SUPPORTED, dft(counting({2, 2, 2, 2})));
}

CASE(ConvolutionsChooseTheirRank) {
    const array a = counting({4, 4}), column = counting(3), square = counting({3, 3});
    EXPECT(near(convolve(a, column), convolve1(a, column)) &&
           near(convolve(a, square), convolve2(a, square)));
    EXPECT(near(fftConvolve(a, square), fftConvolve2(a, square)));
}

CASE(LinearAlgebra) {
    const array a = array(dim4(2, 2), {4.f, 1.f, 2.f, 3.f}), x = {1.f, 2.f};
    EXPECT(has(matmul(x.T(), a, x), {22}) && has(matmul(x.T(), a, a, x), {104}) &&
           has(matmulTN(a, x), {6, 8}));
    EXPECT(af::dot<float>(x, x) == 5 && std::abs(af::det<double>(a) - 10) < 1e-5);
    array packed, pivot;
    lu(packed, pivot, a);
    EXPECT(has(a, {4, 1, 2, 3}) && near(solveLU(packed, pivot, matmul(a, x)), x));
    EXPECT(cholesky(packed, -a) == 1);
}

CASE(Rearranging) {
    const array a = {1, 2};
    EXPECT(has(join(0, a, a + 2, a + 4), {1, 2, 3, 4, 5, 6}) && tile(a, dim4(1, 3)).dims() == dim4(2, 3));
    EXPECT(has(diag(a, 0, false), {1, 0, 0, 2}) && has(diag(counting({2, 2})), {0, 3}));
    EXPECT(has(histogram(counting(4), 2), {2, 2}) && af::resize(2, counting({2, 3})).dims() == dim4(4, 6));
    EXPECT(has(moddims(a, dim4()), {1, 2}));
    EXPECT_THROWS(AF_ERR_SIZE, moddims(a, dim4(0)));
    EXPECT_THROWS(AF_ERR_ARG, tile(a, dim4(1LL << 32)));
}

CASE(EvaluatingSeveralTypesAndShapes) {
    const array a = counting(3) + 1, b = counting(2).as(s32);
    eval(a, b, a(0));
    EXPECT(has(a, {1, 2, 3}) && has(b, {0, 1}));
}

CASE(EnginesFeaturesAndEvents) {
    af::randomEngine engine(AF_RANDOM_ENGINE_THREEFRY, 7), other;
    other = engine;
    const array first = randu(dim4(4), f32, engine);
    other.setSeed(7);
    EXPECT(near(randu(dim4(4), f32, engine), first) && other.getType() == AF_RANDOM_ENGINE_THREEFRY);
    af::setSeed(3);
    EXPECT(af::getDefaultRandomEngine().getSeed() == 3 && af::getSeed() == 3);

    af::features points;
    points = af::features(size_t(2));
    EXPECT(has(af::features(points).getX(), {0, 0}) && points.getNumFeatures() == 2);

    af::event event;
    event.mark();
    const af::event moved = std::move(event);
    EXPECT(errorOf([&] { moved.block(); }) == AF_SUCCESS);
}

CASE(Timers) {
    const af::timer start = af::timer::start();
    const double seconds = af::timeit([] {
        const af::timer begun = af::timer::start();
        while (af::timer::stop(begun) < 1.01e-3) continue; // the clock counts whole microseconds
    });
    EXPECT(seconds >= 1e-3 && af::timer::stop(start) >= 36e-3 && af::timer::stop() < af::timer::stop(start));
}

CASE(ARecordedLambdaUpdatesItsReferencesAndReturnsAnArray) {
    int runs = 0;
    auto step = afx::record([&](af::array &table, af::array &position, const af::array &factor) {
        runs++;
        afx::assignAt(table, position + 1, afx::sliceAt(table, position, 1, 0) * factor, 0);
        position += 1;
        table(table > 20) = -1;
        return af::sum(table);
    });
    af::array table = {1.0f, 0.0f, 0.0f, 0.0f}, earlier = table, position = {0}, total;
    for (int call = 0; call < 3; call++) total = step(table, position, af::constant(call + 2, 1));
    EXPECT(has(table, {1, 2, 6, -1}) && has(earlier, {1, 0, 0, 0}) && has(position, {3}) && has(total, {8}));
    EXPECT(runs == 1);
}

CASE(ARecordedLambdaDrawsAfreshAndPassesExceptionsOn) {
    auto draw = afx::record([] {
        af::randomEngine engine = af::getDefaultRandomEngine();
        return af::randu(af::dim4(3), f32, engine);
    });
    EXPECT(!near(draw(), draw()));
    af::array a = counting(3);
    EXPECT_THROWS(AF_ERR_NOT_SUPPORTED, afx::record([](af::array &x) { x /= af::sum<float>(x); })(a));
    EXPECT_THROWS(AF_ERR_SIZE, afx::record([](af::array &x) { x += counting(2); })(a));
    EXPECT(has(a, {0, 1, 2}));
}
