// Transforms and convolutions that choose a rank or a scale before they call the C API.
#include <algorithm>

#include "cpp/support.hpp"

namespace af {
using namespace detail;

// The most dimensions that a transform or a convolution runs over.
static const int maxRank = 3;

// 1 over the number of points in a transform, where a length of 0 stands for the input's.
static double inverseScale(const array &in, int rank, const dim4 &lengths = dim4()) {
    double points = 1;
    for (int d = 0; d < rank; d++) points *= lengths[d] ? lengths[d] : in.dims(d);
    return points ? 1 / points : 1;
}

array fft(const array &in, dim_t odim0) { return fftNorm(in, 1, odim0); }
array fft2(const array &in, dim_t odim0, dim_t odim1) { return fft2Norm(in, 1, odim0, odim1); }
array fft3(const array &in, dim_t odim0, dim_t odim1, dim_t odim2) {
    return fft3Norm(in, 1, odim0, odim1, odim2);
}

array ifft(const array &in, dim_t odim0) { return ifftNorm(in, inverseScale(in, 1, odim0), odim0); }

array ifft2(const array &in, dim_t odim0, dim_t odim1) {
    return ifft2Norm(in, inverseScale(in, 2, {odim0, odim1}), odim0, odim1);
}

array ifft3(const array &in, dim_t odim0, dim_t odim1, dim_t odim2) {
    return ifft3Norm(in, inverseScale(in, 3, {odim0, odim1, odim2}), odim0, odim1, odim2);
}

void ifftInPlace(array &in, double norm_factor) {
    check(af_ifft_inplace(in.get(), norm_factor * inverseScale(in, 1)));
}
void ifft2InPlace(array &in, double norm_factor) {
    check(af_ifft2_inplace(in.get(), norm_factor * inverseScale(in, 2)));
}
void ifft3InPlace(array &in, double norm_factor) {
    check(af_ifft3_inplace(in.get(), norm_factor * inverseScale(in, 3)));
}

static int rankOf(const array &in) {
    const int rank = std::max<int>(in.numdims(), 1);
    if (rank > maxRank)
        fail(AF_ERR_NOT_SUPPORTED, "dft and idft take up to 3 dimensions; use fft3 for a batch");
    return rank;
}

array dft(const array &in, double norm_factor, dim4 outDims) {
    switch (rankOf(in)) {
    case 1: return fftNorm(in, norm_factor, outDims[0]);
    case 2: return fft2Norm(in, norm_factor, outDims[0], outDims[1]);
    default: return fft3Norm(in, norm_factor, outDims[0], outDims[1], outDims[2]);
    }
}

array idft(const array &in, double norm_factor, dim4 outDims) {
    switch (rankOf(in)) {
    case 1: return ifftNorm(in, norm_factor, outDims[0]);
    case 2: return ifft2Norm(in, norm_factor, outDims[0], outDims[1]);
    default: return ifft3Norm(in, norm_factor, outDims[0], outDims[1], outDims[2]);
    }
}

array dft(const array &in, dim4 outDims) { return dft(in, 1, outDims); }
array dft(const array &in) { return dft(in, dim4()); }
array idft(const array &in, dim4 outDims) { return idft(in, inverseScale(in, rankOf(in), outDims), outDims); }
array idft(const array &in) { return idft(in, dim4()); }

template <int rank> array fftR2C(const array &in, const dim4 &dims, double norm_factor) {
    const double factor = norm_factor ? norm_factor : 1;
    switch (rank) {
    case 1: return make(af_fft_r2c, in.get(), factor, dims[0]);
    case 2: return make(af_fft2_r2c, in.get(), factor, dims[0], dims[1]);
    default: return make(af_fft3_r2c, in.get(), factor, dims[0], dims[1], dims[2]);
    }
}

template <int rank> array fftR2C(const array &in, double norm_factor) {
    return fftR2C<rank>(in, dim4(), norm_factor);
}

template <int rank> array fftC2R(const array &in, bool is_odd, double norm_factor) {
    const dim4 lengths(2 * (in.dims(0) - 1) + is_odd, 0, 0);
    const auto function = rank == 1 ? af_fft_c2r : rank == 2 ? af_fft2_c2r : af_fft3_c2r;
    return make(function, in.get(), norm_factor ? norm_factor : inverseScale(in, rank, lengths), is_odd);
}

#define INSTANTIATE(rank)                                                                                    \
    template array fftR2C<rank>(const array &, const dim4 &, double);                                        \
    template array fftR2C<rank>(const array &, double);                                                      \
    template array fftC2R<rank>(const array &, bool, double);
INSTANTIATE(1)
INSTANTIATE(2)
INSTANTIATE(3)
#undef INSTANTIATE

static unsigned sharedRank(const array &signal, const array &filter) {
    return std::min(signal.numdims(), filter.numdims());
}

array convolve(const array &signal, const array &filter, convMode mode, convDomain domain) {
    const unsigned rank = sharedRank(signal, filter);
    return (rank <= 1 ? convolve1 : rank == 2 ? convolve2 : convolve3)(signal, filter, mode, domain);
}

array fftConvolve(const array &signal, const array &filter, convMode mode) {
    const unsigned rank = sharedRank(signal, filter);
    return (rank <= 1 ? fftConvolve1 : rank == 2 ? fftConvolve2 : fftConvolve3)(signal, filter, mode);
}

array filter(const array &image, const array &kernel) { return convolve(image, kernel); }

// A layer's stride, padding and dilation each have a number for the rows and one for the columns.
static const unsigned layerRank = 2;

array convolve2NN(const array &signal, const array &filter, dim4 stride, dim4 padding, dim4 dilation) {
    return make(af_convolve2_nn, signal.get(), filter.get(), layerRank, stride.get(), layerRank,
                padding.get(), layerRank, dilation.get());
}

array convolve2GradientNN(const array &incoming_gradient, const array &original_signal,
                          const array &original_filter, const array &convolved_output, dim4 stride,
                          dim4 padding, dim4 dilation, convGradientType grad_type) {
    return make(af_convolve2_gradient_nn, incoming_gradient.get(), original_signal.get(),
                original_filter.get(), convolved_output.get(), layerRank, stride.get(), layerRank,
                padding.get(), layerRank, dilation.get(), grad_type);
}

} // namespace af
