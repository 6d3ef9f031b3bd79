// Reduces the elements of a line after one of its `ends`, up to the next. `kind` is 0 for their sum, 1 for
// their product, 2 for the least and 3 for the greatest.

GA_FN T OP(fold)(int kind, T a, T b) {
    return kind == 0 ? OP(add)(a, b) : kind == 1 ? OP(mul)(a, b) : kind == 2 ? OP(min)(a, b) : OP(max)(a, b);
}

GA_FN T OP(fold_all)(int kind, GA_GLOBAL const T *in, ga_s64 count) {
    enum { LANES = 8 }; // which do not wait for each other
    T result = in[0], lanes[LANES];
    ga_s64 done = 1;
    if (count >= LANES) {
        for (int k = 0; k < LANES; k++) lanes[k] = in[k];
        for (done = LANES; done + LANES <= count; done += LANES)
            for (int k = 0; k < LANES; k++) lanes[k] = OP(fold)(kind, lanes[k], in[done + k]);
        for (int k = 0; k < LANES / 2; k++) lanes[k] = OP(fold)(kind, lanes[k], lanes[k + LANES / 2]);
        result = OP(fold)(kind, OP(fold)(kind, lanes[0], lanes[2]), OP(fold)(kind, lanes[1], lanes[3]));
    }
    for (; done < count; done++) result = OP(fold)(kind, result, in[done]);
    return result;
}

GA_FN void OP(reduce_piece)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *in, GA_GLOBAL const ga_u32 *ends,
                            ga_s64 pieces, ga_s64 kind) {
    ga_s64 line = i < pieces ? 0 : i / pieces, piece = i - line * pieces;
    ga_s64 first = piece ? (ga_s64)ends[piece - 1] + 1 : 0, count = ends[piece] - first + 1;
    in += line * ((ga_s64)ends[pieces - 1] + 1) + first;
    // Makes the kind a constant in the loops.
    out[i] = kind == 0   ? OP(fold_all)(0, in, count)
             : kind == 1 ? OP(fold_all)(1, in, count)
             : kind == 2 ? OP(fold_all)(2, in, count)
                         : OP(fold_all)(3, in, count);
}
