// Makes a CSR matrix on the host from entries in any order, as a text file lists them.
#pragma once

#include "io/numbers.h"
#include "ops/sparse/matrix.h"

typedef struct {
    int row, column; // sorting by rows puts the entry's position in the list in place of `row`
    double real;
} ga_triplet;

// Start from the first four members, and end with ga_free_triplets().
typedef struct {
    af_dtype type;
    dim_t rows, columns;
    bool mirrored;                 // some entries are mirror images of others
    ga_text entries, imags, lines; // the last two only if complex, and if mirrored
    long long clash[2];            // the lines of an entry and of a mirror image at one place, or 0
} ga_triplets;

// Makes room for so many, which need not be all.
void ga_expect_triplets(ga_triplets *list, size_t count);

// `line` is negative for a mirror image.
static inline void ga_add_triplet(ga_triplets *list, ga_triplet entry, double imag, long long line) {
    ga_keep_bytes(&list->entries, &entry, sizeof entry);
    if (ga_is_complex(list->type)) ga_keep_bytes(&list->imags, &imag, sizeof imag);
    if (list->mirrored) ga_keep_bytes(&list->lines, &line, sizeof line);
}

static inline size_t ga_triplet_count(const ga_triplets *list) {
    return list->entries.length / sizeof(ga_triplet);
}

// Sorts each row, and sums repeats in the order of the list, which has under 2^31 entries.
ga_sparse *ga_compress_triplets(ga_triplets *list);
void ga_free_triplets(ga_triplets *list);
