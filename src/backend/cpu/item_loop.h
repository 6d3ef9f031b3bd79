// Template: the host loop of an item for GA_TYPE, from the same file that the GPUs get as text.
#include GA_ITEM_FILE

// With AVX2, rounding is an instruction and not a call.
#ifndef GA_ONE_ISA
__attribute__((target_clones("avx2", "default")))
#endif
static void
LOOP(GA_TYPE)(dim_t from, dim_t to, void *const *buffers, const dim_t *numbers) {
    // No store can change copies, so they stay in registers.
    void *b[GA_ITEM_OUTPUTS + GA_ITEM_INPUTS];
    dim_t n[GA_ITEM_NUMBERS + 1];
    for (int k = 0; k < GA_ITEM_OUTPUTS + GA_ITEM_INPUTS; k++) b[k] = buffers[k];
    for (int k = 0; k < GA_ITEM_NUMBERS; k++) n[k] = numbers[k];
    (void)n;
    // clang-format off
    for (dim_t i = from; i < to; i++)
        GA_JOIN(GA_JOIN(ga_, GA_ITEM_NAME), GA_JOIN(_, GA_TYPE))(i LIST(GA_ITEM_OUTPUTS)(b, 0)
            LIST(GA_ITEM_INPUTS)(b, GA_ITEM_OUTPUTS) LIST(GA_ITEM_NUMBERS)(n, 0));
    // clang-format on
}

#undef GA_TYPE
