// Image file formats: between a file's bytes and pixels on the host.
#pragma once

#include "core/files.h"
#include "core/text.h"

#define GA_MAX_PIXELS ((dim_t)1 << 29)

// Rows run from the top, and a pixel's channels lie together: grey, grey and alpha, RGB or RGBA.
typedef struct {
    const char *name, *format; // for messages
    dim_t width, height;
    int channels;
    af_dtype type;
    bool wants_grey; // from the caller; a JPEG file then gives the plane that it holds
    bool grey;       // R, G and B are equal, as they come from a palette of greys
    uint8_t *pixels;
} ga_picture;

typedef struct {
    const char *name;
    bool (*recognises)(const uint8_t *start); // given 8 bytes
    bool (*open)(void);                       // optional: opens its library, or fails the call
    void (*decode)(ga_picture *picture, const uint8_t *data, size_t size);
    // The picture has 1, 3 or 4 channels and a type no wider than `widest`. Its pixels may be overwritten.
    void (*encode)(ga_text *file, const ga_picture *picture);
    af_dtype widest; // u8, u16 or f32
} ga_codec;

extern const ga_codec ga_png, ga_jpeg, ga_tiff, ga_bmp, ga_pnm, ga_pfm;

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
