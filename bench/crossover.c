// Times convolutions by sums and by FFT, for ga_prefers_fft's thresholds, beside what AF_CONV_AUTO takes.
#include "timing.h"

typedef struct {
    int rank;
    af_conv_domain domain;
} method;

static afx_pair convolve(const job *j) {
    const method *m = j->detail;
    af_array out = NULL;
    af_err error = (m->rank == 1   ? af_convolve1
                    : m->rank == 2 ? af_convolve2
                                   : af_convolve3)(&out, j->in[0], j->in[1], AF_CONV_DEFAULT, m->domain);
    return one(afx_take(error, &out));
}

static af_array cube(int rank, dim_t side, af_dtype type) {
    return afx_eval(afx_randu(afx_dims(side, rank > 1 ? side : 1, rank > 2 ? side : 1), type));
}

static bool measure(int rank, dim_t side, dim_t filter, af_dtype type) {
    afx_begin();
    printf("%-4s %4d %9lld %7lld %6.0f",
           type == f32   ? "f32"
           : type == f64 ? "f64"
                         : "c32",
           rank, side, filter, pow((double)filter, rank));
    job j = {.step = convolve, .in = {cube(rank, side, type), cube(rank, filter, type)}};
    static const af_conv_domain domains[] = {AF_CONV_SPATIAL, AF_CONV_FREQ, AF_CONV_AUTO};
    for (size_t i = 0; i < COUNT(domains); i++) {
        j.detail = &(method){rank, domains[i]};
        time_job(&j, 1, 1);
        printf(" %10.0f", 1e6 * time_job(&j, 3, 2).seconds);
    }
    putchar('\n');
    return finish("crossover", "convolution");
}

int main(int argc, char **argv) {
    if (argc > 1) {
        fputs("usage: crossover\n" SIZE_HELP, is_help_option(argv[1]) ? stdout : stderr);
        return is_help_option(argv[1]) ? 0 : 2;
    }
    bool gpu = false, right = start(argv[0], NULL, &gpu);
    if (right) puts("type rank      side  filter   taps   sums, us    FFT, us   auto, us");
    const dim_t sides[][2] = {
        {1 << 14, gpu ? 1 << 26 : 1 << 22}, {256, gpu ? 8192 : 2048}, {40, gpu ? 400 : 160}};
    static const dim_t filters[][5] = {{32, 64, 128, 256, 512}, {7, 11, 15, 21, 31}, {3, 5, 7, 9, 11}};
    static const af_dtype types[] = {f32, f64, c32};
    for (size_t t = 0; t < COUNT(types); t++)
        for (int rank = 1; rank <= 3; rank++)
            for (int size = t > 0; size < 2; size++)
                for (size_t k = 0; k < COUNT(*filters) && right; k++)
                    right = measure(rank, sides[rank - 1][size], filters[rank - 1][k], types[t]);
    return !right;
}
