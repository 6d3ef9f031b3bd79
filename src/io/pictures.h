// Arrays from and to image files. An image is height x width x channels.
#pragma once

#include "graph/node.h"
#include "io/codecs/codec.h"

// A file's bytes, as a counted object.
typedef struct {
    ga_object object;
    ga_text text;
} ga_image_file;

ga_image_file *ga_image_file_new(void);
void ga_image_file_destroy(ga_object *object);

// NULL, with an error, for a format that is not written.
const ga_codec *ga_codec_for_path(const char *path);
const ga_codec *ga_codec_for_format(af_image_format format);
// Fails the call if the library of a format that is written is missing.
void ga_open_codecs(void);

// These give the file's own type, and 1, 3 or more channels. `grey` says whether the caller will drop the
// colours, and then tells whether R, G and B are equal.
ga_array *ga_decode_image(const ga_image_file *file, const char *name, bool *grey);
ga_array *ga_read_image(const char *path, bool *grey);
// One page or frame, counted from 0, or all of them along the fourth axis.
enum { GA_ALL_PAGES = -1 };
ga_array *ga_read_image_pages(const char *path, dim_t page);
// As af_load_image: f32, with one channel or with at least three.
ga_array *ga_image_as_floats(ga_array *x, bool grey, bool colour);

// As af_save_image: scaled by the type and the largest finite value, rounded and clamped.
ga_array *ga_image_as_bytes(ga_array *x);
// x is u8, u16 or f32, with 1, 3 or 4 channels. NULL on failure.
ga_image_file *ga_encode_image(const ga_codec *codec, ga_array *x, const char *name);
void ga_write_image(const ga_codec *codec, ga_array *x, const char *path);
