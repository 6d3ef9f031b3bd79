// Sliding windows and convolutional layers, against their defining sums.
#include <random>

#include "support/images.h"
#include "support/recorded.h"

namespace {

struct Windows {
    dim_t size[2], stride[2], padding[2], dilation[2];

    dim_t count(const Dims &dims, int d) const {
        return (dims[d] + 2 * padding[d] - (size[d] - 1) * dilation[d] - 1) / stride[d] + 1;
    }
    // Calls the body with each tap of each window that lies on a pixel of the first matrix.
    void each(const Dims &dims, const std::function<void(dim_t tap, dim_t window, dim_t pixel)> &body) const {
        for (dim_t w = 0; w < count(dims, 0) * count(dims, 1); w++)
            for (dim_t t = 0; t < size[0] * size[1]; t++) {
                dim_t row = w % count(dims, 0) * stride[0] + t % size[0] * dilation[0] - padding[0];
                dim_t col = w / count(dims, 0) * stride[1] + t / size[0] * dilation[1] - padding[1];
                if (row >= 0 && row < dims[0] && col >= 0 && col < dims[1]) body(t, w, row + col * dims[0]);
            }
    }
};

const std::vector<Windows> windows = {{{3, 2}, {2, 1}, {1, 0}, {1, 2}},
                                      {{1, 1}, {1, 1}, {0, 0}, {1, 1}},
                                      {{2, 3}, {3, 4}, {1, 2}, {3, 1}},
                                      {{7, 6}, {1, 1}, {0, 0}, {1, 1}}};

TEST(Windows, UnwrapAndWrap) {
    bool columns = false;
    for (Windows w : some(windows))
        sweep_images({f32, c64, s16, u64, f16}, {{7, 6, 2, 2}}, [&](af_dtype type, Dims dims, Form form) {
            w.dilation[0] = w.dilation[1] = 1;
            columns = !columns;
            Tensor x = random_integers(type, dims), sums(type, dims);
            dim_t taps = w.size[0] * w.size[1], count = w.count(dims, 0) * w.count(dims, 1),
                  area = dims[0] * dims[1];
            Tensor y(type, {columns ? taps : count, columns ? count : taps, dims[2], dims[3]});
            for (dim_t plane = 0; plane < dims[2] * dims[3]; plane++)
                w.each(dims, [&](dim_t tap, dim_t window, dim_t pixel) {
                    y[plane * taps * count + (columns ? tap + window * taps : window + tap * count)] =
                        x[plane * area + pixel];
                    sums[plane * area + pixel] += x[plane * area + pixel];
                });
            check(form, {x},
                  [&](af_array *out, const af_array *in) {
                      return af_unwrap(out, in[0], w.size[0], w.size[1], w.stride[0], w.stride[1],
                                       w.padding[0], w.padding[1], columns);
                  },
                  {y});
            check(form, {y},
                  [&](af_array *out, const af_array *in) {
                      return af_wrap(out, in[0], dims[0], dims[1], w.size[0], w.size[1], w.stride[0],
                                     w.stride[1], w.padding[0], w.padding[1], columns);
                  },
                  {sums});
        });
}

TEST(Windows, OverlapAndAddALongSignal) {
    // Size, stride and padding. A CPU's runs of pixels end within windows, and between them.
    const dim_t length = 5000,
                cases[][3] = {{64, 16, 5}, {3, 2, 1}, {2500, 300, 0}, {100, 700, 0}, {5000, 1, 2}};
    for (const auto &numbers : cases)
        for (int way = 0; way < 4; way++) {
            int axis = way / 2;
            bool columns = way % 2;
            Windows w = {{1, 1}, {1, 1}, {0, 0}, {1, 1}};
            w.size[axis] = numbers[0], w.stride[axis] = numbers[1], w.padding[axis] = numbers[2];
            Tensor sums(f32, Dims(1).with(axis, length));
            dim_t taps = numbers[0], count = w.count(sums.dims, axis);
            Tensor x = random_integers(f32, columns ? Dims(taps, count) : Dims(count, taps));
            w.each(sums.dims, [&](dim_t tap, dim_t window, dim_t pixel) {
                sums[pixel] += x[columns ? tap + window * taps : window + tap * count];
            });
            Array y;
            ASSERT_OK(af_wrap(y.out(), Array(x), sums.dims[0], sums.dims[1], w.size[0], w.size[1],
                              w.stride[0], w.stride[1], w.padding[0], w.padding[1], columns));
            EXPECT_SAME(y, sums) << taps << " taps, way " << way;
        }
}

TEST(Windows, WrappingNoneGivesZeros) {
    Array y;
    ASSERT_OK(af_wrap(y.out(), Array(Tensor(f32, {9, 0})), 2, 4, 3, 3, 1, 1, 0, 0, true));
    EXPECT_SAME(y, Tensor(f32, {2, 4}));
}

// From the images, the filters and the incoming gradient, to the result and those gradients.
Operation layer_and_gradients(const Windows &w, const std::vector<af_conv_gradient_type> &gradients) {
    return [=](af_array *out, const af_array *in) {
        af_err error = af_convolve2_nn(out, in[0], in[1], 2, w.stride, 2, w.padding, 2, w.dilation);
        af_array *next = out;
        for (af_conv_gradient_type by : gradients)
            if (!error)
                error = af_convolve2_gradient_nn(++next, in[2], in[0], in[1], *out, 2, w.stride, 2, w.padding,
                                                 2, w.dilation, by);
        return error;
    };
}

// The result is a sum of products x f, so each gradient is the sum of the incoming one times the other
// factor.
void check_layer(Form form, af_dtype type, Dims dims, const Windows &w, dim_t filters = 2) {
    const dim_t taps = w.size[0] * w.size[1], area = dims[0] * dims[1];
    const dim_t count = w.count(dims, 0) * w.count(dims, 1);
    Tensor x = random_integers(type, dims, 1, -1, 1),
           f = random_integers(type, {w.size[0], w.size[1], dims[2], filters}, 2, -1, 1);
    Tensor y(type, {w.count(dims, 0), w.count(dims, 1), filters, dims[3]}),
        g = random_integers(type, y.dims, 3, -1, 1);
    Tensor by_x(type, x.dims), by_f(type, f.dims), by_bias(type, {1, 1, filters});
    for (dim_t i = 0; i < g.size(); i++) by_bias[i / count % filters] += g[i];
    w.each(dims, [&](dim_t tap, dim_t window, dim_t pixel) {
        for (dim_t plane = 0; plane < dims[2] * dims[3]; plane++)
            for (dim_t k = 0; k < filters; k++) {
                dim_t i = plane * area + pixel, j = (k * dims[2] + plane % dims[2]) * taps + taps - 1 - tap;
                dim_t o = (plane / dims[2] * filters + k) * count + window;
                y[o] += x[i] * f[j], by_x[i] += g[o] * f[j], by_f[j] += g[o] * x[i];
            }
    });
    check(form, {x, f, g},
          layer_and_gradients(w, {AF_CONV_GRADIENT_DATA, AF_CONV_GRADIENT_FILTER, AF_CONV_GRADIENT_BIAS}),
          {y, by_x, by_f, by_bias});
}

TEST(Layer, ConvolvesAndGivesItsGradients) {
    for (const Windows &w : some(windows))
        sweep_images({f32, f64, f16}, {{7, 6, 3, 2}},
                     [&](af_dtype type, Dims dims, Form form) { check_layer(form, type, dims, w); });
}

// A library would take transforms for such a layer, tensor cores, or atomic sums.
const Windows usual = {{3, 3}, {1, 1}, {1, 1}, {1, 1}};
const Dims usual_images = {12, 12, 16, 4}, usual_filters = {3, 3, 16, 16};

TEST(Layer, IsExactForWholeNumbers) { check_layer(Form::packed, f32, usual_images, usual, usual_filters[3]); }

// The CPU copies the windows of a few vectors of results at a time: from one run of pixels, from several, or
// one by one. It takes up to 256 of their taps at once, which may end inside a channel.
TEST(Layer, TakesAnyWindowsOnTheCpu) {
    if (active_backend() != AF_BACKEND_CPU) GTEST_SKIP() << "other backends have no code for these shapes";
    std::mt19937 random(7);
    auto from = [&](dim_t least, dim_t most) { return least + dim_t(random() % (most - least + 1)); };
    for (int round = 0; round < 60; round++) {
        Windows w{};
        Dims dims(1, 1, round % 4 ? from(1, 6) : from(20, 40), from(1, 2));
        for (int d = 0; d < 2; d++) {
            w.size[d] = from(1, 4), w.dilation[d] = from(1, 2), w.padding[d] = from(0, 4);
            w.stride[d] = round % 3 ? 1 : from(1, 3);
            dims[d] = w.size[d] * w.dilation[d] + from(0, !d && round % 4 == 1 ? 150 : 7);
        }
        SCOPED_TRACE(round);
        check_layer(round % 5 ? Form::packed : Form::offset, round % 2 ? f32 : f64, dims, w, from(1, 9));
    }
    check_layer(Form::packed, f32, {5, 5, 2}, usual, 200);
    check_layer(Form::packed, f32, {22, 21}, {{18, 17}, {1, 1}, {0, 0}, {1, 1}});
}

TEST(Layer, KeepsANanToItsWindows) {
    Tensor x(f32, usual_images), y = x;
    x.at({5, 6, 2, 1}) = NAN;
    for (dim_t i = 0; i < 9 * usual_filters[3]; i++) y.at({4 + i % 3, 5 + i / 3 % 3, i / 9, 1}) = NAN;
    Array got;
    ASSERT_OK(af_convolve2_nn(got.out(), Array(x), Array(random_tensor(f32, usual_filters)), 2, usual.stride,
                              2, usual.padding, 2, usual.dilation));
    EXPECT_SAME(got, y);
}

// No window puts a filter's first element on the first row or column of pixels.
TEST(Layer, KeepsAnInfiniteWeightFromThePixelsThatItNeverMeets) {
    if (active_backend() == AF_BACKEND_CUDA) GTEST_SKIP() << "that is up to cuDNN";
    const Dims images = {6, 5, 2, 2};
    for (af_dtype type : sample({f32, f64})) {
        Tensor f = generate(type, {3, 3, 2, 1}, [](dim_t i) { return i == 9 ? INFINITY : 1; }),
               by_x(type, images);
        usual.each(images, [&](dim_t tap, dim_t, dim_t pixel) {
            for (dim_t plane = 0; plane < 4; plane++) by_x[plane * 30 + pixel] += f[plane % 2 * 9 + 8 - tap];
        });
        const Array ones(generate(type, images.with(2, 1), [](dim_t) { return 1; }));
        Array got;
        ASSERT_OK(af_convolve2_gradient_nn(got.out(), ones, Array(Tensor(type, images)), Array(f), ones, 2,
                                           usual.stride, 2, usual.padding, 2, usual.dilation,
                                           AF_CONV_GRADIENT_DATA));
        EXPECT_SAME(got, by_x);
    }
}

TEST(Layer, GivesTheSameBitsInAnyFormAndWhenRecorded) {
    const Tensors inputs = {random_tensor(f32, usual_images, 1), random_tensor(f32, usual_filters, 2),
                            random_tensor(f32, usual_images, 3)};
    Operation layer = layer_and_gradients(usual, {AF_CONV_GRADIENT_DATA, AF_CONV_GRADIENT_FILTER});
    const Array x(inputs[0]), f(inputs[1]), g(inputs[2]);
    const af_array in[] = {x, f, g};
    af_array out[3] = {};
    ASSERT_OK(layer(out, in));
    Tensors first;
    for (af_array each : out) first.push_back(download(Array(each)));
    check(inputs, layer, first);
    // The later calls are played from a tape.
    Recorded recorded(3, 3, layer);
    for (int round = 0; round < 4; round++)
        check(
            Form::packed, inputs,
            [&](af_array *to, const af_array *from) { return afx_call(recorded, to, 3, from); }, first);
}

// With so many taps, a piece has the least number of windows.
TEST(Layer, TakesALargeImageInPieces) {
    // In bands of columns, with strides that leave pixels out.
    check_layer(Form::packed, f32, {90, 40, 22, 1}, {{10, 10}, {3, 1}, {2, 3}, {1, 2}});
    if (!thorough()) return;
    // In parts of a column, the first and last of which lie wholly in the padding.
    check_layer(Form::lazy, f32, {700, 2, 1, 2}, {{1050, 2}, {1, 1}, {1500, 0}, {1, 1}});
    check_layer(Form::strided, f64, {10, 1100, 210}, {{10, 1}, {1, 2}, {0, 1}, {1, 1}});
}

TEST(Layer, NeedsLittleMemoryBesideItsOperands) {
    if (active_backend() != AF_BACKEND_CPU) GTEST_SKIP() << "a GPU's pieces are larger";
    const dim_t one[] = {1, 1}, three[] = {3, 3};
    Array x, f, y, gradient;
    ASSERT_OK(af_randu(x.out(), 2, Dims(1024, 1024).data(), f32));
    ASSERT_OK(af_randu(f.out(), 2, Dims(7, 7).data(), f32));
    ASSERT_OK(af_device_gc());
    ASSERT_OK(af_convolve2_nn(y.out(), x, f, 2, one, 2, three, 2, one));
    for (af_conv_gradient_type by : {AF_CONV_GRADIENT_DATA, AF_CONV_GRADIENT_FILTER}) {
        ASSERT_OK(af_convolve2_gradient_nn(gradient.out(), y, x, f, y, 2, one, 2, three, 2, one, by));
        ASSERT_OK(af_eval(gradient));
    }
    // The pool still has all that was used. The windows of this image of 4 MiB would take 196.
    size_t bytes = 0, buffers = 0, locked_bytes = 0, locked = 0;
    ASSERT_OK(af_device_mem_info(&bytes, &buffers, &locked_bytes, &locked));
    EXPECT_LT(bytes, 48U << 20);
}

TEST(Layer, TakesManyImagesInGroups) {
    if (!thorough()) GTEST_SKIP() << "it takes many kernels";
    check_layer(Form::packed, f32, {30, 30, 5, 11}, {{5, 5}, {1, 1}, {2, 2}, {1, 1}});
}

} // namespace
