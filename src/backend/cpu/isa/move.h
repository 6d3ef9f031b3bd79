// Template: MOVE(all) copies a rectangle of elements from the type FROM to the type TO, one of which is WIDE.
// CONVERT changes one element, and CONVERT_ALL several that lie side by side.
GA_FN void MOVE(every)(TO *restrict out, const FROM *restrict in, dim_t stride, long count) {
    for (long i = 0; i < count; i++) out[i] = CONVERT(in[i * stride]);
}

// With a constant stride, the compiler shuffles whole vectors.
GA_FN void MOVE(row)(TO *restrict out, const FROM *restrict in, dim_t stride, int count) {
    switch (stride) {
    case -1: MOVE(every)(out, in, -1, count); break;
    case 1: CONVERT_ALL(out, in, count); break;
    case 2: MOVE(every)(out, in, 2, count); break;
    case 3: MOVE(every)(out, in, 3, count); break;
    case 4: MOVE(every)(out, in, 4, count); break;
    default: MOVE(every)(out, in, stride, count);
    }
}

// Each row in two pieces of a constant size, which may overlap.
GA_FN void MOVE(short_rows)(TO *restrict out, const FROM *restrict in, rectangle r, int piece) {
    for (dim_t y = 0, rest = r.count[0] - piece; y < r.count[1]; y++, out += r.to[1], in += r.from[1]) {
        CONVERT_ALL(out, in, piece);
        if (rest) CONVERT_ALL(out + rest, in + rest, piece);
    }
}

GA_FN void MOVE(interleaved)(TO *restrict out, const FROM *restrict in, rectangle r, int width) {
    for (dim_t y = 0; y < r.count[1]; y++)
        for (int x = 0; x < width; x++) out[y * width + x] = CONVERT(in[x * r.from[0] + y]);
}

GA_FN void MOVE(square)(TO *restrict out, dim_t to, const FROM *restrict in, dim_t from) {
    if (sizeof *out != sizeof(int) || sizeof *in != sizeof(int)) {
        for (int k = 0; k < QUAD; k++) MOVE(every)(out + k * to, in + k, from, QUAD);
        return;
    }
    quad square[QUAD];
    GA_UNROLL for (int k = 0; k < QUAD; k++) memcpy(&square[k], in + k * from, sizeof(quad));
    transpose_quads(square);
    GA_UNROLL for (int k = 0; k < QUAD; k++) memcpy(out + k * to, &square[k], sizeof(quad));
}

// The last square each way overlaps the one before. The inner loop follows the array if it can, because lines
// that are left half used may be evicted.
__attribute__((noinline)) static void MOVE(transposed)(TO *restrict out, const FROM *restrict in,
                                                       const rectangle *r) {
    dim_t to = r->to[1], from = r->from[0];
    rectangle walk = (r->count[LOADS] >= 2 * GROUP) == LOADS ? turned(*r) : *r;
    dim_t last = walk.count[0] - QUAD;
    for (dim_t k = 0; k < walk.count[1]; k += QUAD) {
        TO *line = out + ga_min(k, walk.count[1] - QUAD) * walk.to[1];
        const FROM *source = in + ga_min(k, walk.count[1] - QUAD) * walk.from[1];
        for (dim_t i = 0; i < last; i += QUAD)
            MOVE(square)(line + i * walk.to[0], to, source + i * walk.from[0], from);
        MOVE(square)(line + last * walk.to[0], to, source + last * walk.from[0], from);
    }
}

GA_FN void MOVE(all)(TO *restrict out, const FROM *restrict in, rectangle r) {
    if (r.count[0] == 1 || (r.to[0] != 1 && r.to[1] == 1 && r.count[1] > 1)) r = turned(r);
    int width = r.count[0];
    bool packs = r.to[0] == 1,
         transposes = packs && sizeof *in == sizeof *out && r.from[1] == 1 && r.from[0] != 1;
    if (packs && r.from[0] == 1 && width > 1 && width <= GROUP) {
        if (width >= 8)
            MOVE(short_rows)(out, in, r, 8);
        else if (width >= 4)
            MOVE(short_rows)(out, in, r, 4);
        else
            MOVE(short_rows)(out, in, r, 2);
    } else if (transposes && width >= QUAD && r.count[1] >= QUAD) {
        MOVE(transposed)(out, in, &r);
    } else if (transposes && width == 2 && r.to[1] == 2) {
        MOVE(interleaved)(out, in, r, 2);
    } else if (transposes && width == 3 && r.to[1] == 3) {
        MOVE(interleaved)(out, in, r, 3);
    } else if (packs && width >= SHORT) {
        for (dim_t y = 0; y < r.count[1]; y++)
            MOVE(row)(out + y * r.to[1], in + y * r.from[1], r.from[0], width);
    } else {
        if (width < SHORT && r.count[1] > width) r = turned(r);
        for (dim_t y = 0; y < r.count[1]; y++, out += r.to[1], in += r.from[1]) {
            _Pragma("GCC unroll 4") for (dim_t x = 0; x < r.count[0]; x++) out[x * r.to[0]] =
                CONVERT(in[x * r.from[0]]);
        }
    }
}

#undef MOVE
#undef LOADS
#undef FROM
#undef TO
#undef CONVERT
#undef CONVERT_ALL
