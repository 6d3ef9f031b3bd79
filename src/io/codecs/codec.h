// Image file formats: between a file's bytes and pixels on the host.
#pragma once

#include "core/files.h"
#include "core/text.h"

#define GA_MAX_PIXELS ((dim_t)1 << 29)
#define GA_MAX_STACK_SAMPLES ((dim_t)1 << 32)

// The bytes that tell formats apart.
enum { GA_SIGNATURE = 12 };

// Rows run from the top, and a pixel's channels lie together: grey, grey and alpha, RGB or RGBA. Those of a
// TIFF file may be more.
typedef struct {
    const char *name, *format; // for messages
    dim_t width, height;
    int channels;
    af_dtype type;
    bool wants_grey; // from the caller; a JPEG file then gives the plane that it holds
    bool grey;       // R, G and B are equal, as they come from a palette of greys
    bool opaque;     // the fourth channel is not the file's, and is to be dropped
    uint8_t *pixels;
    struct ga_page_stack *stack; // from the caller, if it wants other pages or frames than the first
} ga_picture;

typedef struct ga_page_stack {
    bool one; // is wanted, after `skip` others; else all are
    dim_t skip, pages;
    ga_picture common; // what is true of them all
    ga_text pixels;
} ga_page_stack;

// A format that has pages calls this when the picture holds one. False if no more are wanted.
bool ga_add_page(const ga_picture *p);
// Fails the call if all are wanted, and this many like the picture would pass the limit.
bool ga_pages_fit(const ga_picture *p, dim_t pages);

typedef struct {
    const char *name;
    bool (*recognises)(const uint8_t *start); // given GA_SIGNATURE bytes
    bool (*open)(void);                       // optional: opens its library, or fails the call
    void (*decode)(ga_picture *picture, const uint8_t *data, size_t size);
    // Optional. The picture has 1, 3 or 4 channels and a type no wider than `widest`. Its pixels may be
    // overwritten.
    void (*encode)(ga_text *file, const ga_picture *picture);
    af_dtype widest; // u8, u16 or f32
} ga_codec;

extern const ga_codec ga_png, ga_jpeg, ga_tiff, ga_bmp, ga_pnm, ga_pfm, ga_gif, ga_webp;

static inline size_t ga_row_bytes(const ga_picture *p) {
    return (size_t)p->width * (size_t)p->channels * ga_size(p->type);
}

static inline uint8_t *ga_picture_row(const ga_picture *p, dim_t y) {
    return p->pixels + y * ga_row_bytes(p);
}

static inline bool ga_damaged(const ga_picture *p, const char *why) {
    return ga_fail(AF_ERR_RUNTIME, "%s is a damaged %s file: %s", p->name, p->format, why);
}

static inline bool ga_picture_fits(const ga_picture *p, dim_t width, dim_t height) {
    if (width < 1 || height < 1) return ga_damaged(p, "it has no pixels");
    return ga_check(width <= GA_MAX_PIXELS / height, AF_ERR_SIZE,
                    "%s is %lld pixels wide and %lld high; the limit is 2^29 in all", p->name, width, height);
}

// The pixels are a temporary of the call. They are not cleared, so a false size costs no memory.
static inline bool ga_picture_new(ga_picture *p, dim_t width, dim_t height, int channels, af_dtype type) {
    if (!ga_picture_fits(p, width, height)) return false;
    p->width = width;
    p->height = height;
    p->channels = channels;
    p->type = type;
    p->pixels = ga_scratch(ga_row_bytes(p) * (size_t)height);
    return p->pixels != NULL;
}
