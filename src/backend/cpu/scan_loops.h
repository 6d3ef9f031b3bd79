// The loops of scan.c for GA_TYPE. What came before a run is kept apart from what is running within it, so
// that small elements are not lost against it.

// Complex numbers are ordered by magnitude, which is too much code to repeat in every loop.
__attribute__((noinline, unused)) static T OP(extreme)(ga_scan_op op, T a, T b) {
    return op == GA_SCAN_MIN ? OP(min)(a, b) : OP(max)(a, b);
}

GA_FN T OP(combine)(ga_scan_op op, T a, T b) {
    if (op == GA_SCAN_ADD) return OP(add)(a, b);
    if (op == GA_SCAN_MUL) return OP(mul)(a, b);
    if (_Generic(a, ga_c32 : true, ga_c64 : true, default : false)) return OP(extreme)(op, a, b);
    return op == GA_SCAN_MIN ? OP(min)(a, b) : OP(max)(a, b);
}

// Whole strides of a line with no heads, whose elements lie `gap` apart. A stride is scanned from its own
// start, so that the processor need not wait for the one before. `out` is null for a total.
GA_FN T OP(scan_strides)(ga_scan_op op, T *out, const T *in, dim_t length, dim_t gap, bool inclusive, T carry,
                         T running) {
    for (dim_t i = 0; i < length; i += STRIDE) {
        T base = OP(combine)(op, carry, running), within = in[i * gap];
        if (out && !inclusive) out[i * gap] = base;
        GA_UNROLL
        for (int k = 1; k < STRIDE; k++) {
            if (out) out[(i + k - inclusive) * gap] = OP(combine)(op, base, within);
            within = OP(combine)(op, within, in[(i + k) * gap]);
        }
        if (out && inclusive) out[(i + STRIDE - 1) * gap] = OP(combine)(op, base, within);
        running = OP(combine)(op, running, within);
    }
    return running;
}

// One row of lines with no heads, a stride of them at a time, which makes vectors. Returns how many it took.
GA_FN dim_t OP(scan_row)(ga_scan_op op, T *restrict out, const T *restrict in, dim_t columns, bool inclusive,
                         const T *restrict carry, T *restrict running) {
    dim_t j = 0;
    for (; j + STRIDE <= columns; j += STRIDE) {
        if (out && !inclusive)
            for (int k = 0; k < STRIDE; k++) out[j + k] = OP(combine)(op, carry[j + k], running[j + k]);
        for (int k = 0; k < STRIDE; k++) running[j + k] = OP(combine)(op, running[j + k], in[j + k]);
        if (out && inclusive)
            for (int k = 0; k < STRIDE; k++) out[j + k] = OP(combine)(op, carry[j + k], running[j + k]);
    }
    return j;
}

// Many whole lines, one after another.
GA_FN void OP(scan_short)(ga_scan_op op, const ga_scan_job *job, unit u) {
    T identity, *out = ga_element(&job->out, u.first);
    memcpy(&identity, &job->identity, sizeof identity);
    const T *in = ga_element(&job->in, u.first);
    bool inclusive = job->output == GA_SCAN_INCLUSIVE;
    for (dim_t line = 0; line < u.lines; line++) {
        T running = identity;
        for (dim_t row = 0; row < u.rows; row++) {
            T before = running;
            running = OP(combine)(op, before, *in++);
            *out++ = inclusive ? running : before;
        }
    }
}

// Rows from `row` to `end` of a unit, going on from each line's carry and running result.
GA_FN void OP(scan_run)(ga_scan_op op, const ga_scan_job *job, unit u, dim_t width, dim_t row, dim_t end,
                        T identity, T *restrict carry, T *restrict running, bool *restrict met_head) {
    const T *in = ga_element(&job->in, u.first);
    const ga_b8 *heads = ga_element(&job->heads, u.first);
    T *out = job->output == GA_SCAN_TOTALS ? NULL : ga_element(&job->out, u.first);
    bool inclusive = job->output == GA_SCAN_INCLUSIVE;
    if (u.columns < STRIDE && !heads) {
        dim_t whole = (end - row) / STRIDE * STRIDE;
        for (dim_t j = 0, at = row * width; j < u.columns; j++, at++)
            running[j] =
                out ? OP(scan_strides)(op, out + at, in + at, whole, width, inclusive, carry[j], identity)
                    : OP(scan_strides)(op, NULL, in + at, whole, width, inclusive, identity, identity);
        row += whole;
    }
    for (; row < end; row++) {
        dim_t place = row * width;
        dim_t j = heads ? 0
                        : OP(scan_row)(op, out ? out + place : NULL, in + place, u.columns, inclusive, carry,
                                       running);
        for (place += j; j < u.columns; j++, place++) {
            if (heads && heads[place]) {
                carry[j] = running[j] = identity;
                met_head[j] = true;
            }
            T before = running[j], after = OP(combine)(op, before, in[place]);
            running[j] = after;
            if (out) out[place] = OP(combine)(op, carry[j], inclusive ? after : before);
        }
    }
}

GA_FN void OP(scan_band)(ga_scan_op op, const ga_scan_job *job, unit u, dim_t columns, dim_t width,
                         T *restrict carry, T *restrict running, bool *restrict met_head) {
    T identity;
    memcpy(&identity, &job->identity, sizeof identity);
    u.columns = columns;
    for (dim_t j = 0; j < columns; j++) {
        carry[j] = u.carried ? *(const T *)ga_element(&job->carries, u.total - width + j) : identity;
        running[j] = identity;
        met_head[j] = false;
    }
    for (dim_t row = 0; row < u.rows; row += GA_SCAN_RUN) {
        for (dim_t j = 0; j < columns && row; j++)
            carry[j] = OP(combine)(op, carry[j], running[j]), running[j] = identity;
        OP(scan_run)
        (op, job, u, width, row, ga_min(row + GA_SCAN_RUN, u.rows), identity, carry, running, met_head);
    }
    for (dim_t j = 0; job->output == GA_SCAN_TOTALS && j < columns; j++) {
        *(T *)ga_element(&job->out, u.total + j) = OP(combine)(op, carry[j], running[j]);
        if (job->heads.memory) *(ga_b8 *)ga_element(&job->out_heads, u.total + j) = met_head[j];
    }
}

// Makes a single line's count a constant, which keeps its running result in a register.
GA_FN void OP(scan_lines)(ga_scan_op op, const ga_scan_job *job, unit u, T *band) {
    T carry, running;
    bool met_head;
    if (u.lines)
        OP(scan_short)(op, job, u);
    else if (job->lines.width == 1)
        OP(scan_band)(op, job, u, 1, 1, &carry, &running, &met_head);
    else
        OP(scan_band)
    (op, job, u, u.columns, job->lines.width, band, band + u.columns, (bool *)(band + 2 * u.columns));
}

#if FLOATING
#include "backend/cpu/product_loops.h"
#endif

// Makes the operation a constant in the loops.
static void OP(scan_unit)(const ga_scan_job *job, unit u, void *band) {
    switch (job->op) {
    case GA_SCAN_ADD: OP(scan_lines)(GA_SCAN_ADD, job, u, band); break;
#if FLOATING
    case GA_SCAN_MUL: OP(multiply_lines)(job, u, band); break;
#else
    case GA_SCAN_MUL: OP(scan_lines)(GA_SCAN_MUL, job, u, band); break;
#endif
    case GA_SCAN_MIN: OP(scan_lines)(GA_SCAN_MIN, job, u, band); break;
    default: OP(scan_lines)(GA_SCAN_MAX, job, u, band);
    }
}

#undef GA_TYPE
