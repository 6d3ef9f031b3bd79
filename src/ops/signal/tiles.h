// Calls the item kernels that work on tiles: see ops/signal/kernels/tiles.h.
#pragma once

#include "exec/item.h"
#include "ops/signal/kernels/tile_sizes.h"

// No tile spans more elements.
enum { GA_LONGEST_TILE = GA_DEVICE_LANES * GA_DEVICE_GAP };
_Static_assert((int)GA_LONGEST_TILE >= GA_HOST_TILE_BYTES, "a host's tile of bytes is longer");

static inline dim_t ga_tile_band(ga_shape shape) {
    return ga_this_device()->coalesces && shape.dims[1] >= GA_BAND ? GA_BAND : 1;
}

// How many items cover a shape. Those of one matrix follow each other.
static inline dim_t ga_tile_items(ga_shape shape) {
    dim_t rows = shape.dims[0], band = ga_tile_band(shape);
    dim_t down = ga_this_device()->coalesces ? ga_div_up(rows, GA_LONGEST_TILE) * GA_DEVICE_GAP
                                             : ga_div_up(rows, GA_HOST_RUN);
    return down * ga_div_up(shape.dims[1], band) * band * shape.dims[2] * shape.dims[3];
}

// As ga_call_item(), over a shape, in the type of arrays[0]. The first three numbers are filled in here: its
// rows, its columns and the band.
static inline void ga_call_tiles_over(const ga_item *item, ga_shape shape, ga_array **arrays,
                                      dim_t *numbers) {
    if (ga_failed()) return;
    numbers[0] = shape.dims[0], numbers[1] = shape.dims[1], numbers[2] = ga_tile_band(shape);
    ga_call_item(item, arrays[0]->type, ga_tile_items(shape), arrays, numbers);
}

// Covers arrays[0], the output, and returns what that becomes.
static inline ga_array *ga_call_tiles(const ga_item *item, ga_array **arrays, dim_t *numbers) {
    ga_call_tiles_over(item, arrays[0]->shape, arrays, numbers);
    return arrays[0];
}

// Whether so few lanes would be busy that two transposes cost less.
static inline bool ga_suits_tiles_transposed(ga_shape shape) {
    return shape.dims[0] < 16 && shape.dims[1] >= 64;
}
