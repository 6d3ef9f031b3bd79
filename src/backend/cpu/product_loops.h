// The loops of scan.c for running products of the floating type GA_TYPE: see kernels/product.h.
_Static_assert(sizeof(OP(found)) <= GA_PARTIAL_PRODUCT_ROOM * sizeof(T), "a total must fit its room");

// OP(find_mul), with no places to add.
GA_FN OP(found) OP(times_element)(OP(found) running, T element) {
    if (__builtin_expect(OP(multiplies_safely)(running.value, element), 1))
        return OP(find)(OP(mul)(running.value, element), running.place);
    return OP(careful_mul)(running, OP(find)(element, 0));
}

// Whether a partial product, with a value of a safe size, plainly rounds to 0.
GA_FN int OP(vanishes)(T value, ga_u32 place) {
    return ((int)place <= VANISHED) | (((int)place <= FADED) & (OP(larger_part)(value) < 2));
}

// These two take a line's running result as a value and a place, and give false, with nothing multiplied,
// near an end of the range. `out` is null for a total.

// One contiguous stride, which is scanned from its own start.
GA_FN bool OP(multiply_stride)(T *value, ga_u32 *place, T *out, const T *in, bool inclusive) {
    T within[STRIDE + 1];
    __typeof__(OP(larger_part)(*in)) size, least = 1, most = 1;
    within[0] = OP(one)();
    GA_UNROLL
    for (int k = 0; k < STRIDE; k++) {
        within[k + 1] = k ? OP(mul)(within[k], in[k]) : in[k];
        size = OP(larger_part)(within[k + 1]);
        least = least < size ? least : size;
        most = most > size ? most : size;
    }
    if (!OP(is_safe_size)(least) || !OP(is_safe_size)(most)) return false;
    OP(found) running = OP(find)(*value, *place);
    if (out) {
        T base = *value;
        if (OP(vanishes)(OP(scaled)(base, most), *place) && OP(is_safe_size)(OP(larger_part)(base))) {
            base = OP(scaled)(base, 0);
        } else if (*place) {
            T peak = OP(rounded_product)(OP(times_element)(running, OP(scaled)(OP(one)(), most)));
            bool vanishes = OP(is_zero)(peak);
            base = vanishes ? OP(scaled)(base, 0) : OP(rounded_product)(running);
            if (!vanishes && !OP(is_safe_size)(OP(larger_part)(base))) return false;
        }
        GA_UNROLL
        for (int k = 0; k < STRIDE; k++) out[k] = OP(mul)(base, inclusive ? within[k + 1] : within[k]);
    }
    running = OP(times_element)(running, within[STRIDE]);
    *value = running.value, *place = running.place;
    return true;
}

// One row of a stride of lines, inclusively, which makes vectors.
GA_FN bool OP(multiply_row)(T *restrict values, ga_u32 *restrict places, T *restrict out,
                            const T *restrict in) {
    int safe = 1;
    _Pragma("GCC unroll 1") for (int k = 0; k < STRIDE; k++) safe &=
        OP(is_safe_size)(OP(larger_part)(OP(mul)(values[k], in[k]))) &
        (!out | !places[k] | OP(vanishes)(OP(mul)(values[k], in[k]), places[k]));
    if (!safe) {
        // Those whose results are not wanted, or are 0, start afresh together, so that this happens less
        // often.
        _Pragma("GCC unroll 1") for (int k = 0; k < STRIDE; k++) {
            OP(found) centred = OP(centred)(OP(find)(values[k], places[k]));
            int moves = !out | ((int)places[k] < FADED);
            values[k] = OP(select)(moves, centred.value, values[k]);
            places[k] = moves ? centred.place : places[k];
        }
        return false;
    }
    for (int k = 0; k < STRIDE; k++) values[k] = OP(mul)(values[k], in[k]);
    if (out)
        for (int k = 0; k < STRIDE; k++) out[k] = OP(scaled)(values[k], places[k] ? 0.0F : 1.0F);
    return true;
}

// The general case, for the element at `at`.
GA_FN void OP(multiply_one)(const ga_scan_job *job, dim_t at, T *value, ga_u32 *place, bool *met_head) {
    if (job->heads.memory && ((const ga_b8 *)job->heads.memory)[job->heads.offset + at])
        *value = OP(one)(), *place = 0, *met_head = true;
    OP(found) before = OP(find)(*value, *place);
    OP(found)
    after = job->of_totals ? OP(find_mul)(before, ((const OP(found) *)job->in.memory)[at])
                           : OP(times_element)(before, ((const T *)job->in.memory)[job->in.offset + at]);
    *value = after.value, *place = after.place;
    if (job->output == GA_SCAN_TOTALS) return;
    if (job->of_totals)
        ((OP(found) *)job->out.memory)[at] = after;
    else
        ((T *)job->out.memory)[job->out.offset + at] =
            OP(rounded_product)(job->output == GA_SCAN_INCLUSIVE ? after : before);
}

GA_FN void OP(multiply_band)(const ga_scan_job *job, unit u, dim_t columns, dim_t width, T *restrict values,
                             ga_u32 *restrict places, bool *restrict met_head) {
    const OP(found) *carries = job->carries.memory;
    for (dim_t j = 0; j < columns; j++) {
        OP(found) carry = u.carried ? carries[u.total - width + j] : OP(find)(OP(one)(), 0);
        values[j] = carry.value, places[j] = carry.place, met_head[j] = false;
    }
    const T *in = ga_element(&job->in, 0);
    T *out = job->output == GA_SCAN_TOTALS ? NULL : ga_element(&job->out, 0);
    bool plain = !job->heads.memory && !job->of_totals, inclusive = job->output != GA_SCAN_EXCLUSIVE;
    // A single line is taken as one row.
    dim_t rows = width == 1 ? 1 : u.rows, length = width == 1 ? u.rows : columns;
    for (dim_t row = 0; row < rows; row++)
        for (dim_t i = 0; i < length; i += STRIDE) {
            dim_t at = u.first + row * width + i, count = ga_min(length - i, STRIDE);
            bool done = plain && count == STRIDE;
            if (done && width == 1)
                done = OP(multiply_stride)(values, places, out ? out + at : NULL, in + at, inclusive);
            else if (done && out)
                done = inclusive && OP(multiply_row)(values + i, places + i, out + at, in + at);
            else if (done)
                done = OP(multiply_row)(values + i, places + i, NULL, in + at);
            for (dim_t k = 0; !done && k < count; k++) {
                dim_t j = width == 1 ? 0 : i + k;
                OP(multiply_one)(job, at + k, values + j, places + j, met_head + j);
            }
        }
    for (dim_t j = 0; !out && j < columns; j++) {
        ((OP(found) *)job->out.memory)[u.total + j] = OP(find)(values[j], places[j]);
        if (job->heads.memory) *(ga_b8 *)ga_element(&job->out_heads, u.total + j) = met_head[j];
    }
}

// Makes a single line's count a constant, which keeps its running result in a register.
static void OP(multiply_lines)(const ga_scan_job *job, unit u, T *band) {
    T value;
    ga_u32 place;
    bool met_head;
    if (job->lines.width > 1) OP(multiply_band)
    (job, u, u.columns, job->lines.width, band, (ga_u32 *)(band + u.columns), (bool *)(band + 2 * u.columns));
    else for (dim_t line = 0; line < ga_max(u.lines, 1); line++, u.first += u.rows)
        OP(multiply_band)(job, u, 1, 1, &value, &place, &met_head);
}
