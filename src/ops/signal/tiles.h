// Runs the item kernels that work on tiles: see ops/signal/kernels/tiles.h.
#pragma once

#include "jit/launch.h"
#include "ops/signal/kernels/tile_sizes.h"

// No tile spans more elements.
enum { GA_LONGEST_TILE = GA_DEVICE_LANES * GA_DEVICE_GAP };
_Static_assert((int)GA_LONGEST_TILE >= GA_HOST_TILE_BYTES, "a host's tile of bytes is longer");

static inline dim_t ga_tile_band(const dim_t dims[GA_RANK]) {
    return ga_this_host() || dims[1] < GA_BAND ? 1 : GA_BAND;
}

// How many items cover a shape. Those of one matrix follow each other.
static inline dim_t ga_tile_items(const dim_t dims[GA_RANK]) {
    dim_t band = ga_tile_band(dims);
    dim_t down = ga_this_host() ? ga_div_up(dims[0], GA_HOST_RUN)
                                : ga_div_up(dims[0], GA_LONGEST_TILE) * GA_DEVICE_GAP;
    return down * ga_div_up(dims[1], band) * band * dims[2] * dims[3];
}

// Covers a shape, in the type of arrays[0]. The first three numbers are filled in here: its rows, its columns
// and the band.
static inline void ga_run_tiles_over(const ga_item *item, const dim_t dims[GA_RANK], ga_array *const *arrays,
                                     dim_t *numbers) {
    if (ga_failed()) return;
    numbers[0] = dims[0], numbers[1] = dims[1], numbers[2] = ga_tile_band(dims);
    ga_run_item(item, arrays[0]->type, ga_tile_items(dims), arrays, numbers);
}

// Covers arrays[0], the output.
static inline void ga_run_tiles(const ga_item *item, ga_array *const *arrays, dim_t *numbers) {
    ga_run_tiles_over(item, arrays[0]->dims, arrays, numbers);
}

// Whether so few lanes would be busy that two transposes cost less.
static inline bool ga_suits_tiles_transposed(const dim_t dims[GA_RANK]) {
    return dims[0] < 16 && dims[1] >= 64;
}
