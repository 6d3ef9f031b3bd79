// exp of a float, for processors with a fused multiply-add. It is at most one float from the nearest. glibc's
// vector form takes twice as long, and leaves its vectors for results near 0.
#if !defined(__OPENCL_VERSION__) && !defined(__CUDACC__) && (defined(__FMA__) || defined(__aarch64__))
#define GA_OWN_EXP 1

GA_FN float ga_own_exp(float x) {
    // Adding this rounds to an integer, which then lies in the low bits, with twice an exponent's bias.
    const float shift = 0x1.8p23f + 2 * 127;
    // The result is 0 and infinity at these bounds. A NaN passes.
    float raised = x < -104 ? -104 : x, limited = raised > 89 ? 89 : raised;
    float shifted = __builtin_fmaf(limited, 1.44269504f, shift), n = shifted - shift;
    float r = __builtin_fmaf(n, 1.90465432e-9f, __builtin_fmaf(n, -0.693147182f, limited));
    // A minimax fit of e^r, for r within half of ln 2.
    float p = __builtin_fmaf(__builtin_fmaf(0.00138144672f, r, 0.00836878084f), r, 0.0416683927f);
    p = __builtin_fmaf(__builtin_fmaf(p, r, 0.166665196f), r, 0.49999994f);
    p = __builtin_fmaf(__builtin_fmaf(p, r, 1), r, 1);
    // 2^n may be out of range, and its two halves are not.
    ga_u32 bits = GA_FLOAT_BITS(shifted), half = bits << 22 & 0x7f800000;
    return p * GA_BITS_FLOAT(half) * GA_BITS_FLOAT((bits << 23) - half);
}
#else
#define GA_OWN_EXP 0
#endif
