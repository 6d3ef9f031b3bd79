// PNG, through libpng.
#include <png.h>
#include <string.h>

#include "core/loader.h"
#include "io/codecs/codec.h"
#include "io/gzip.h"

// clang-format off
#define SYMBOLS(X)                                                                                           \
    X(png_create_read_struct) X(png_create_write_struct) X(png_create_info_struct) X(png_destroy_read_struct) \
    X(png_destroy_write_struct) X(png_get_error_ptr) X(png_get_io_ptr) X(png_set_read_fn) X(png_set_write_fn) \
    X(png_set_user_limits) X(png_set_keep_unknown_chunks) X(png_read_info) X(png_read_update_info)           \
    X(png_get_image_width) X(png_get_image_height) X(png_get_bit_depth) X(png_get_channels) X(png_get_PLTE)  \
    X(png_get_color_type) X(png_set_expand) X(png_set_swap) X(png_set_interlace_handling) X(png_read_row)    \
    X(png_set_IHDR) X(png_write_info) X(png_write_row) X(png_write_end) X(png_error)
// clang-format on
static struct { SYMBOLS(GA_SYMBOL_FIELD) } lib;
static ga_library library = {GA_LIBRARY("libpng16.so.16", lib, SYMBOLS), .remedy = "install libpng"};

typedef struct {
    const ga_picture *picture;
    const uint8_t *at, *end; // when reading
    png_structp png;
    png_infop info;
    jmp_buf escape;
} session;

static void on_error(png_structp png, const char *message) {
    session *s = lib.png_get_error_ptr(png);
    if (s->end)
        ga_damaged(s->picture, message);
    else
        ga_fail(AF_ERR_RUNTIME, "cannot write %s: %s", s->picture->name, message);
    longjmp(s->escape, 1);
}

static void on_warning(png_structp png, const char *message) { (void)png, (void)message; }
static void on_flush(png_structp png) { (void)png; }

static void on_read(png_structp png, png_bytep to, size_t bytes) {
    session *s = lib.png_get_io_ptr(png);
    if (bytes > (size_t)(s->end - s->at)) lib.png_error(png, "it is cut off");
    memcpy(to, s->at, bytes);
    s->at += bytes;
}

static void on_write(png_structp png, png_bytep from, size_t bytes) {
    ga_append(lib.png_get_io_ptr(png), (const char *)from, bytes);
}

static bool start(session *s, __typeof__(lib.png_create_read_struct) create) {
    s->png = create(PNG_LIBPNG_VER_STRING, s, on_error, on_warning);
    s->info = lib.png_create_info_struct(s->png);
    if (!s->info) return ga_fail(AF_ERR_NO_MEM, "libpng cannot start");
    lib.png_set_user_limits(s->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    return true;
}

static bool has_grey_palette(const session *s) {
    png_colorp colours;
    int count = 0;
    bool grey = lib.png_get_color_type(s->png, s->info) == PNG_COLOR_TYPE_PALETTE &&
                lib.png_get_PLTE(s->png, s->info, &colours, &count);
    for (int i = 0; i < count; i++)
        grey &= colours[i].red == colours[i].green && colours[i].red == colours[i].blue;
    return grey;
}

static void read_pixels(session *s, ga_picture *p) {
    if (setjmp(s->escape)) return;
    if (!start(s, lib.png_create_read_struct)) return;
    png_structp png = s->png;
    lib.png_set_read_fn(png, s, on_read);
    // Skips text and profiles, which may expand to any size.
    lib.png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    lib.png_read_info(png, s->info);
    dim_t width = lib.png_get_image_width(png, s->info), height = lib.png_get_image_height(png, s->info);
    if (!ga_picture_fits(p, width, height)) return;
    // libpng clears a row before it reads one.
    if (width * height / 8 / GA_DEFLATE_LIMIT > s->end - s->at) lib.png_error(png, "it is cut off");
    p->grey = has_grey_palette(s);
    lib.png_set_expand(png);
    if (GA_LITTLE_ENDIAN) lib.png_set_swap(png);
    int passes = lib.png_set_interlace_handling(png);
    lib.png_read_update_info(png, s->info);
    af_dtype type = lib.png_get_bit_depth(png, s->info) == 16 ? u16 : u8;
    if (!ga_picture_new(p, width, height, lib.png_get_channels(png, s->info), type)) return;
    for (int pass = 0; pass < passes; pass++)
        for (dim_t y = 0; y < height; y++) lib.png_read_row(png, ga_picture_row(p, y), NULL);
}

static void decode(ga_picture *p, const uint8_t *data, size_t size) {
    session s = {.picture = p, .at = data, .end = data + size};
    read_pixels(&s, p);
    lib.png_destroy_read_struct(&s.png, &s.info, NULL);
}

static void write_pixels(session *s, ga_text *file, const ga_picture *p) {
    static const int colours[] = {[1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    if (setjmp(s->escape)) return;
    if (!start(s, lib.png_create_write_struct)) return;
    lib.png_set_write_fn(s->png, file, on_write, on_flush);
    lib.png_set_IHDR(s->png, s->info, (png_uint_32)p->width, (png_uint_32)p->height,
                     8 * (int)ga_size(p->type), colours[p->channels], PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    lib.png_write_info(s->png, s->info);
    if (GA_LITTLE_ENDIAN) lib.png_set_swap(s->png);
    for (dim_t y = 0; y < p->height; y++) lib.png_write_row(s->png, ga_picture_row(p, y));
    lib.png_write_end(s->png, NULL);
}

static void encode(ga_text *file, const ga_picture *p) {
    session s = {.picture = p};
    write_pixels(&s, file, p);
    lib.png_destroy_write_struct(&s.png, &s.info);
}

static bool recognises(const uint8_t *data) { return memcmp(data, "\x89PNG", 4) == 0; }
static bool open_library(void) { return ga_library_open_plain(&library); }

const ga_codec ga_png = {"PNG", recognises, open_library, decode, encode, u16};
