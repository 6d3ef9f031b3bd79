// JPEG, through libjpeg-turbo.
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "core/loader.h"
#include "io/codecs/codec.h"

// Its structures differ between these, so the file is the one that the header belongs to.
#if JPEG_LIB_VERSION == 62
#define FILE_NAME "libjpeg.so.62"
#elif JPEG_LIB_VERSION == 80
#define FILE_NAME "libjpeg.so.8"
#else
#error "expected libjpeg-turbo's header for version 6b or 8"
#endif

// clang-format off
#define SYMBOLS(X)                                                                                           \
    X(jpeg_std_error) X(jpeg_destroy) X(jpeg_CreateDecompress) X(jpeg_mem_src) X(jpeg_read_header)           \
    X(jpeg_start_decompress) X(jpeg_read_scanlines) X(jpeg_CreateCompress) X(jpeg_set_defaults)              \
    X(jpeg_set_quality) X(jpeg_start_compress) X(jpeg_write_scanlines) X(jpeg_finish_compress)
// clang-format on
static struct { SYMBOLS(GA_SYMBOL_FIELD) } lib;
static ga_library library = {GA_LIBRARY(FILE_NAME, lib, SYMBOLS), .remedy = "install libjpeg-turbo"};

// Encoders make about ten scans. Each costs a pass over the image, however few its bytes.
enum { QUALITY = 100, MOST_SCANS = 100 };

typedef struct {
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    struct jpeg_destination_mgr destination;
    const ga_picture *picture;
    ga_text *file;
    JOCTET buffer[4096];
    bool ran_out; // libjpeg has put an end marker where the file stops
    jmp_buf escape;
} session;

static void on_error(j_common_ptr jpeg) {
    session *s = (session *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    s->errors.format_message(jpeg, message);
    int code = s->errors.msg_code;
    if (code == JERR_OUT_OF_MEMORY)
        ga_fail(AF_ERR_NO_MEM, "%s: %s", s->picture->name, message);
    else if (code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED)
        ga_fail(AF_ERR_NOT_SUPPORTED, "%s: %s", s->picture->name, message);
    else if (jpeg->is_decompressor)
        ga_damaged(s->picture, s->ran_out ? "it is cut off" : message);
    else
        ga_fail(AF_ERR_RUNTIME, "cannot write %s: %s", s->picture->name, message);
    longjmp(s->escape, 1);
}

// After most warnings libjpeg makes pixels up. These few are quirks of cameras, and lose nothing.
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    // Another warning follows if a scan needs more.
    if (code == JWRN_JPEG_EOF)
        ((session *)jpeg->err)->ran_out = true;
    else if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
             code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg) {
    session *s = (session *)jpeg->err;
    if (((j_decompress_ptr)jpeg)->input_scan_number <= MOST_SCANS) return;
    ga_fail(AF_ERR_SIZE, "%s has more than %d scans", s->picture->name, MOST_SCANS);
    longjmp(s->escape, 1);
}

static struct jpeg_error_mgr *errors_of(session *s) {
    lib.jpeg_std_error(&s->errors);
    s->errors.error_exit = on_error;
    s->errors.emit_message = on_message;
    return &s->errors;
}

// Files hold 255 less the ink, as Adobe's programs write them.
static void inks_to_rgb(ga_picture *p) {
    for (dim_t i = 0; i < p->width * p->height; i++) {
        const uint8_t *ink = p->pixels + 4 * i;
        for (int c = 0, black = ink[3]; c < 3; c++) p->pixels[3 * i + c] = (ink[c] * black + 127) / 255;
    }
    p->channels = 3;
}

// Whether a file without an end marker lacks nothing else. Arithmetic coding may stop anywhere, so it cannot
// tell.
static bool has_every_scan(const struct jpeg_decompress_struct *jpeg) {
    bool whole = !jpeg->arith_code;
    for (int c = 0; c < jpeg->num_components; c++) {
        whole &= jpeg->comp_info[c].quant_table != NULL; // its first scan sets that
        for (int i = 0; jpeg->coef_bits && i < DCTSIZE2; i++) whole &= jpeg->coef_bits[c][i] == 0;
    }
    return whole;
}

static void read_pixels(session *s, j_decompress_ptr jpeg, ga_picture *p, const uint8_t *data, size_t size) {
    if (setjmp(s->escape)) return;
    lib.jpeg_CreateDecompress(jpeg, JPEG_LIB_VERSION, sizeof *jpeg);
    jpeg->progress = &s->progress;
    lib.jpeg_mem_src(jpeg, data, size);
    lib.jpeg_read_header(jpeg, TRUE);
    bool luma = p->wants_grey && jpeg->jpeg_color_space == JCS_YCbCr;
    if (luma) jpeg->out_color_space = JCS_GRAYSCALE;
    if (!ga_check(jpeg->out_color_space != JCS_UNKNOWN, AF_ERR_NOT_SUPPORTED,
                  "%s has %d components; expected 1, 3 or 4", p->name, jpeg->num_components) ||
        !ga_picture_new(p, jpeg->image_width, jpeg->image_height, luma ? 1 : jpeg->num_components, u8))
        return;
    lib.jpeg_start_decompress(jpeg);
    for (dim_t y = 0; y < p->height; y++) lib.jpeg_read_scanlines(jpeg, &(JSAMPROW){ga_picture_row(p, y)}, 1);
    if (s->ran_out && !has_every_scan(jpeg)) ga_damaged(p, "it is cut off");
    if (p->channels == 4) inks_to_rgb(p);
}

static void decode(ga_picture *p, const uint8_t *data, size_t size) {
    session s = {.picture = p, .progress.progress_monitor = on_progress};
    struct jpeg_decompress_struct jpeg = {.err = errors_of(&s)};
    read_pixels(&s, &jpeg, p, data, size);
    lib.jpeg_destroy((j_common_ptr)&jpeg);
}

static void start_buffer(j_compress_ptr jpeg) {
    session *s = (session *)jpeg->err;
    s->destination.next_output_byte = s->buffer;
    s->destination.free_in_buffer = sizeof s->buffer;
}

static void end_buffer(j_compress_ptr jpeg) {
    session *s = (session *)jpeg->err;
    ga_append(s->file, (const char *)s->buffer, sizeof s->buffer - s->destination.free_in_buffer);
}

static boolean next_buffer(j_compress_ptr jpeg) {
    jpeg->dest->free_in_buffer = 0; // libjpeg does not keep it up to date
    end_buffer(jpeg);
    start_buffer(jpeg);
    return TRUE;
}

static void write_pixels(session *s, j_compress_ptr jpeg, const ga_picture *p) {
    static const J_COLOR_SPACE colours[] = {[1] = JCS_GRAYSCALE, [3] = JCS_RGB, JCS_EXT_RGBX};
    if (setjmp(s->escape)) return;
    lib.jpeg_CreateCompress(jpeg, JPEG_LIB_VERSION, sizeof *jpeg);
    jpeg->dest = &s->destination;
    jpeg->image_width = (JDIMENSION)p->width;
    jpeg->image_height = (JDIMENSION)p->height;
    jpeg->input_components = p->channels;
    jpeg->in_color_space = colours[p->channels];
    lib.jpeg_set_defaults(jpeg);
    lib.jpeg_set_quality(jpeg, QUALITY, TRUE);
    lib.jpeg_start_compress(jpeg, TRUE);
    for (dim_t y = 0; y < p->height; y++)
        lib.jpeg_write_scanlines(jpeg, &(JSAMPROW){ga_picture_row(p, y)}, 1);
    lib.jpeg_finish_compress(jpeg);
}

static void encode(ga_text *file, const ga_picture *p) {
    session s = {.picture = p, .file = file, .destination = {NULL, 0, start_buffer, next_buffer, end_buffer}};
    struct jpeg_compress_struct jpeg = {.err = errors_of(&s)};
    write_pixels(&s, &jpeg, p);
    lib.jpeg_destroy((j_common_ptr)&jpeg);
}

static bool recognises(const uint8_t *data) { return memcmp(data, "\xff\xd8\xff", 3) == 0; }
static bool open_library(void) { return ga_library_open_plain(&library); }

const ga_codec ga_jpeg = {"JPEG", recognises, open_library, decode, encode, u8};
