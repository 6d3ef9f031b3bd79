// Template: one tile of a product, for GA_TYPE.
#include "backend/cpu/isa/panel_product.h"

// Some of the left factor: `rows` from `row` on, and `terms` from `term` on. A panel has a row for each term.
typedef struct {
    const T *matrix;
    dim_t row, term;
    int rows, terms;
} OP(block);

typedef T OP(unaligned) __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(T)), may_alias));

GA_FN void OP(copy_row)(T *to, const T *from, int lanes) {
    for (int i = 0; i < lanes; i += VECTOR_LANES)
        *(OP(vector) *)(to + i) = *(const OP(unaligned) *)(from + i);
}

GA_FN void OP(copy_block)(T *restrict panel, OP(block) b, const dim_t *strides, int lanes) {
    const T *from = b.matrix + b.row * strides[0] + b.term * strides[1];
    if (b.rows == lanes && strides[0] == 1) {
        for (int k = 0; k < b.terms; k++) OP(copy_row)(panel + k * lanes, from + k * strides[1], lanes);
        return;
    }
    if (b.rows < lanes) memset(panel, 0, sizeof(T) * b.terms * lanes);
    for (int i = 0; i < b.rows; i++)
        _Pragma("GCC unroll 4") for (int k = 0; k < b.terms; k++) panel[k * lanes + i] =
            from[i * strides[0] + k * strides[1]];
}

// Copies one tap of a vector of windows from each of several channels, to every `step`-th element of a panel.
// `places` are in a channel, and mean nothing unless they are `inside`. A vector is loaded whole where its
// pixels follow each other.
GA_FN void OP(copy_tap)(T *restrict panel, const T *restrict channel, dim_t area, int channels, dim_t step,
                        const int *places, const int *inside) {
    int follow = places[0] >= 0 && places[0] <= area - VECTOR_LANES;
    ROLLED for (int i = 0; i < VECTOR_LANES; i++) follow &= !inside[i] | (places[i] - i == places[0]);
    __typeof__((OP(vector)){0} != 0) mask;
    for (int i = 0; i < VECTOR_LANES; i++) mask[i] = -inside[i];
    if (follow) {
        for (int c = 0; c < channels; c++, panel += step, channel += area)
            *(OP(vector) *)panel =
                (OP(vector))((__typeof__(mask))*(const OP(unaligned) *)(channel + places[0]) & mask);
        return;
    }
    int safe[VECTOR_LANES];
    for (int i = 0; i < VECTOR_LANES; i++) safe[i] = inside[i] ? places[i] : 0;
    for (int c = 0; c < channels; c++, panel += step, channel += area) {
        OP(vector) pixels;
        GA_UNROLL for (int i = 0; i < VECTOR_LANES; i++) pixels[i] = channel[safe[i]];
        *(OP(vector) *)panel = (OP(vector))((__typeof__(mask))pixels & mask);
    }
}

// The same for a panel's windows, which begin at `xs` and `ys`, and the tap that is `dx` and `dy` further on.
// Lanes past the first `rows` get zeros.
GA_FN void OP(copy_pixels)(T *restrict panel, const T *channel, const ga_panel_windows *w, int channels,
                           dim_t step, const int *xs, const int *ys, int dx, int dy, int rows, int lanes) {
    const int width = w->pixels[0], height = w->pixels[1];
    const dim_t area = (dim_t)width * height;
    bool one_run = rows == lanes && w->stride[0] == 1 && ys[0] == ys[lanes - 1];
    if (one_run && xs[0] + dx >= 0 && xs[lanes - 1] + dx < width &&
        (unsigned)(ys[0] + dy) < (unsigned)height) {
        channel += xs[0] + dx + (dim_t)(ys[0] + dy) * width;
        for (int c = 0; c < channels; c++) OP(copy_row)(panel + c * step, channel + c * area, lanes);
        return;
    }
    int places[WIDE * VECTOR_LANES], inside[WIDE * VECTOR_LANES];
    EACH_OF(lanes) {
        int x = xs[i] + dx, y = ys[i] + dy;
        places[i] = x + y * width;
        inside[i] = (i < rows) & ((unsigned)x < (unsigned)width) & ((unsigned)y < (unsigned)height);
    }
    for (int i = 0; i < lanes; i += VECTOR_LANES)
        OP(copy_tap)(panel + i, channel, area, channels, step, places + i, inside + i);
}

// It goes tap by tap, so that the places of each serve all the channels that the block has it in.
GA_FN void OP(copy_windows)(T *restrict panel, OP(block) b, const ga_panel_windows *w, int lanes) {
    const int taps = w->taps[0] * w->taps[1];
    const dim_t area = (dim_t)w->pixels[0] * w->pixels[1];
    int xs[WIDE * VECTOR_LANES], ys[WIDE * VECTOR_LANES];
    for (int i = 0, x = (int)b.row % w->across, y = (int)b.row / w->across; i < lanes; i++) {
        xs[i] = w->origin[0] + w->stride[0] * x, ys[i] = w->origin[1] + w->stride[1] * y;
        if (i + 1 < b.rows && ++x == w->across) x = 0, y++;
    }
    int channel = (int)b.term / taps, tx = (int)b.term % w->taps[0], ty = (int)b.term % taps / w->taps[0];
    for (int k = 0, channels = (b.terms - 1) / taps + 1; k < b.terms && k < taps; k++) {
        channels -= k + (channels - 1) * taps >= b.terms;
        OP(copy_pixels)
        (panel + k * lanes, b.matrix + channel * area, w, channels, (dim_t)taps * lanes, xs, ys,
         w->spacing[0] * tx, w->spacing[1] * ty, b.rows, lanes);
        if (++tx == w->taps[0]) tx = 0, ty++;
        if (ty == w->taps[1]) ty = 0, channel++;
    }
}

// A beta of 0 leaves out what was there, even NaN.
GA_FN void OP(finish_column)(T *restrict out, const T *restrict sums, int rows, T alpha, T beta) {
    if (beta == 0)
        EACH_OF(rows) out[i] = alpha * sums[i];
    else
        EACH_OF(rows) out[i] = alpha * sums[i] + beta * out[i];
}

GA_FN void OP(multiply_in)(const ga_panel_product *p, const ga_tile *tile, dim_t row, int lanes) {
    const int rows = (int)ga_min(lanes, p->m - row),
              depth = (int)ga_min(GA_PANEL_BYTES / (WIDE * VECTOR_BYTES), MOST_TERMS);
    const dim_t *strides = p->right.strides;
    const T *right = (const T *)p->right.first + tile->matrix * strides[2] + tile->column * strides[1];
    T *panel = tile->room, *sums = panel + GA_PANEL_BYTES / sizeof(T);
    OP(block) b = {(const T *)p->left.first + tile->matrix * p->left.strides[2], row, 0, rows, 0};
    memset(sums, 0, sizeof(T) * tile->columns * lanes);
    for (; b.term < p->k; b.term += depth) {
        b.terms = (int)ga_min(depth, p->k - b.term);
        if (p->windows)
            OP(copy_windows)(panel, b, p->windows, lanes);
        else
            OP(copy_block)(panel, b, p->left.strides, lanes);
        OP(factor) turned = {right + b.term * strides[0], strides[1], strides[0]};
        OP(add_product)(sums, turned, panel, tile->columns, b.terms, lanes);
    }
    T *out = (T *)p->out.first + tile->matrix * p->out.strides[2] + tile->column * p->out.strides[1] + row;
    const T alpha = p->alpha.GA_TYPE, beta = p->beta.GA_TYPE;
    for (int j = 0; j < tile->columns; j++, out += p->out.strides[1], sums += lanes) {
        if (rows == lanes)
            OP(finish_column)(out, sums, lanes, alpha, beta);
        else
            OP(finish_column)(out, sums, rows, alpha, beta);
    }
}

// Half a tile or less goes one vector at a time.
static void OP(multiply_tile)(const ga_panel_product *p, const ga_tile *tile) {
    if (2 * (p->m - tile->row) > WIDE * VECTOR_LANES)
        OP(multiply_in)(p, tile, tile->row, WIDE * VECTOR_LANES);
    else
        for (dim_t row = tile->row; row < p->m; row += VECTOR_LANES)
            OP(multiply_in)(p, tile, row, VECTOR_LANES);
}

static const ga_panel_loops OP(panels) = {WIDE * VECTOR_LANES, OP(multiply_tile)};

#undef GA_TYPE
