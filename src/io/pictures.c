#include "io/pictures.h"

#include <stdlib.h>
#include <string.h>

#include "core/stack.h"
#include "io/gzip.h"
#include "ops/data/formula.h"
#include "ops/image/precision.h"

// 65535 is 257 times white. A filter may take an 8-bit image past white, but hardly to four times that.
enum { WHITE = 255, WIDE_STEP = 257, MOST_OVERSHOOT = 1023 };

static const ga_codec *const codecs[] = {&ga_png, &ga_jpeg, &ga_tiff, &ga_bmp,
                                         &ga_pnm, &ga_pfm,  &ga_gif,  &ga_webp};

ga_image_file *ga_image_file_new(void) { return ga_object_new(sizeof(ga_image_file), ga_image_file_destroy); }

void ga_image_file_destroy(ga_object *object) {
    free(((ga_image_file *)object)->text.data);
    free(object);
}

static const ga_codec *codec_by_extension(const char *path) {
    static const struct {
        const char *extension;
        const ga_codec *codec;
    } names[] = {{"png", &ga_png},  {"jpg", &ga_jpeg},  {"jpeg", &ga_jpeg}, {"jpe", &ga_jpeg},
                 {"tif", &ga_tiff}, {"tiff", &ga_tiff}, {"bmp", &ga_bmp},   {"pbm", &ga_pnm},
                 {"pgm", &ga_pnm},  {"ppm", &ga_pnm},   {"pnm", &ga_pnm},   {"pam", &ga_pnm},
                 {"pfm", &ga_pfm},  {"gif", &ga_gif},   {"webp", &ga_webp}};
    const char *dot = strrchr(path, '.');
    // strcasecmp() would go by the locale, and in Turkish "TIF" is not "tif".
    char lower[6] = "";
    for (size_t i = 0; dot && dot[i + 1] && i < sizeof lower - 1; i++) lower[i] = (char)(dot[i + 1] | 0x20);
    for (int i = 0; i < GA_LENGTH(names); i++)
        if (strcmp(lower, names[i].extension) == 0) return names[i].codec;
    return NULL;
}

const ga_codec *ga_codec_for_path(const char *path) {
    const ga_codec *codec = codec_by_extension(path);
    if (codec && codec->encode) return codec;
    ga_fail(AF_ERR_NOT_SUPPORTED,
            "the extension of %s names no format that is written; expected png, jpg, tif, bmp, pgm, ppm, pam "
            "or pfm",
            path);
    return NULL;
}

const ga_codec *ga_codec_for_format(af_image_format format) {
    switch (format) {
    case AF_FIF_PNG: return &ga_png;
    case AF_FIF_JPEG: return &ga_jpeg;
    case AF_FIF_TIFF: return &ga_tiff;
    case AF_FIF_BMP: return &ga_bmp;
    case AF_FIF_PPM:
    case AF_FIF_PPMRAW: return &ga_pnm;
    default:
        ga_fail(AF_ERR_NOT_SUPPORTED, "format is %d; expected PNG, JPEG, TIFF, BMP, PPM or PPMRAW", format);
        return NULL;
    }
}

static bool open_codec(const ga_codec *codec) { return !ga_failed() && (!codec->open || codec->open()); }

void ga_open_codecs(void) {
    for (int i = 0; i < GA_LENGTH(codecs); i++)
        if (codecs[i]->encode) open_codec(codecs[i]);
}

static const ga_codec *codec_by_content(const ga_text *file, const char *name) {
    uint8_t start[GA_SIGNATURE] = {0};
    if (!ga_check(file->length, AF_ERR_RUNTIME, "%s is empty", name)) return NULL;
    memcpy(start, file->data, (size_t)ga_min(GA_SIGNATURE, (dim_t)file->length));
    for (int i = 0; i < GA_LENGTH(codecs); i++)
        if (codecs[i]->recognises(start)) return codecs[i];
    ga_fail(AF_ERR_NOT_SUPPORTED, "%s is not a PNG, JPEG, TIFF, GIF, WebP, BMP, PNM or PFM image", name);
    return NULL;
}

// Between height x width x channels and the order of a file, either way.
static ga_array *turn(ga_array *x) { return ga_swap_axes(x, 0, 2); }

// A codec's library may bring in any of several decompressors, whose use of the stack is not ours to bound.
typedef struct {
    const ga_codec *codec;
    ga_picture *picture;
    const ga_text *in;
    ga_text *out;
} coding;

static void run_codec(void *data) {
    const coding *c = data;
    if (c->in)
        c->codec->decode(c->picture, (const uint8_t *)c->in->data, c->in->length);
    else
        c->codec->encode(c->out, c->picture);
}

static ga_array *decode(const ga_image_file *file, const char *name, bool *grey, ga_page_stack *stack) {
    const ga_codec *codec = ga_failed() ? NULL : codec_by_content(&file->text, name);
    if (!codec || !open_codec(codec)) return ga_none();
    size_t mark = ga_scope();
    dim_t wanted = stack ? stack->skip : 0;
    ga_picture p = {.name = name, .format = codec->name, .wants_grey = *grey, .stack = stack};
    ga_with_stack(GA_VENDOR_STACK, run_codec, &(coding){codec, &p, .in = &file->text});
    if (ga_failed()) return ga_none();
    if (wanted && !stack->pages) {
        ga_fail(AF_ERR_ARG, "page is %lld, but the last of %s is %lld", wanted, name,
                ga_max(wanted - stack->skip - 1, 0));
        return ga_none();
    }
    dim_t pages = 1;
    if (stack && stack->pages) {
        pages = stack->pages;
        p = stack->common;
        p.pixels = (uint8_t *)stack->pixels.data;
    }
    ga_shape stored = GA_SHAPE(p.channels, p.width, p.height, pages);
    ga_array *x = turn(ga_scope_end(mark, ga_from_host(p.type, stored, p.pixels)));
    *grey = p.grey || p.channels < 3;
    if (p.channels - p.opaque == 3 && p.grey) return ga_part(x, 2, 0, 1);
    if (p.opaque) return ga_part(x, 2, 0, 3);
    if (p.channels == 2) return ga_pad(x, GA_SHAPE(p.height, p.width, 4, pages), GA_STEPS(0, 0, 2), GA_CLAMP);
    return x;
}

ga_array *ga_decode_image(const ga_image_file *file, const char *name, bool *grey) {
    return decode(file, name, grey, NULL);
}

static const ga_image_file *read_file(const char *path) {
    enum { PIECE = 1 << 16 };
    // The codes are ArrayFire's.
    ga_file *file = ga_open_inflating(path, codec_by_extension(path) ? AF_ERR_RUNTIME : AF_ERR_NOT_SUPPORTED);
    char *piece = ga_scratch(PIECE);
    ga_image_file *bytes = ga_image_file_new();
    // What is no image is refused at its first piece.
    for (size_t got = PIECE; got == PIECE && !ga_failed(); codec_by_content(&bytes->text, path)) {
        got = ga_file_read(file, piece, PIECE);
        ga_append(&bytes->text, piece, got);
    }
    return bytes;
}

ga_array *ga_read_image(const char *path, bool *grey) { return ga_decode_image(read_file(path), path, grey); }

ga_array *ga_read_image_pages(const char *path, dim_t page) {
    ga_page_stack stack = {.one = page != GA_ALL_PAGES, .skip = ga_max(page, 0)};
    ga_array *x = decode(read_file(path), path, &(bool){false}, &stack);
    free(stack.pixels.data);
    return x;
}

ga_array *ga_image_as_floats(ga_array *x, bool grey, bool colour) {
    static const double weights[] = {0.2989, 0.5870, 0.1140};
    if (ga_failed()) return x;
    if (colour) return ga_cast(ga_broadcast(x, GA_SHAPE(x->dims[0], x->dims[1], ga_max(x->dims[2], 3))), f32);
    if (grey) return ga_cast(ga_part(x, 2, 0, 1), f32);
    ga_array *sum = NULL;
    x = ga_stored(x);
    for (int c = 0; c < 3; c++) {
        ga_array *term = ga_binary(ga_op_mul, ga_cast(ga_part(x, 2, c, 1), f32), ga_number(f32, weights[c]));
        sum = sum ? ga_binary(ga_op_add, sum, term) : term;
    }
    return sum;
}

ga_array *ga_image_as_bytes(ga_array *x) {
    if (x->type == u8) return x;
    if (x->type == b8) return ga_only(x, ga_number(u8, WHITE));
    if (x->type == u16) return ga_rounded_to(ga_over(ga_floats(x), WIDE_STEP), u8);
    ga_array *values = ga_stored(ga_floats(x));
    double most = ga_first_real(ga_reduce(ga_op_max, ga_only(ga_finite_mask(values), values), GA_ALL_AXES));
    if (most > MOST_OVERSHOOT) values = ga_over(values, WIDE_STEP);
    if (most <= 1 && ga_is_floating(x->type)) values = ga_times(values, WHITE);
    return ga_rounded_to(values, u8);
}

ga_image_file *ga_encode_image(const ga_codec *codec, ga_array *x, const char *name) {
    ga_image_file *file = ga_image_file_new();
    if (!file) return NULL;
    ga_picture p = {.name = name, .format = codec->name};
    if (ga_check(ga_size(x->type) <= ga_size(codec->widest), AF_ERR_NOT_SUPPORTED,
                 "in is %s, which %s does not hold; TIFF does", ga_types[x->type].name, codec->name) &&
        ga_picture_new(&p, x->dims[1], x->dims[0], (int)x->dims[2], x->type))
        ga_to_host(p.pixels, turn(x));
    if (open_codec(codec))
        ga_with_stack(GA_VENDOR_STACK, run_codec, &(coding){codec, &p, .out = &file->text});
    return ga_failed() ? NULL : file;
}

void ga_write_image(const ga_codec *codec, ga_array *x, const char *path) {
    ga_file *file = ga_file_create(path, AF_ERR_RUNTIME);
    const ga_image_file *bytes = ga_encode_image(codec, x, path);
    if (bytes) ga_file_write(file, bytes->text.data, bytes->text.length);
    ga_file_commit(file);
}
