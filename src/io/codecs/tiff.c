// The first image of a TIFF file, through libtiff.
#include <string.h>
#include <tiffio.h>

#include "core/loader.h"
#include "io/codecs/codec.h"

// clang-format off
#define SYMBOLS(X)                                                                                           \
    X(TIFFOpenOptionsAlloc) X(TIFFOpenOptionsFree) X(TIFFOpenOptionsSetErrorHandlerExtR)                     \
    X(TIFFOpenOptionsSetWarningHandlerExtR) X(TIFFClientOpenExt) X(TIFFClose) X(TIFFGetFieldDefaulted)       \
    X(TIFFIsTiled) X(TIFFReadEncodedStrip) X(TIFFReadEncodedTile) X(TIFFRGBAImageOK)                         \
    X(TIFFReadRGBAImageOriented) X(TIFFSetField) X(TIFFDefaultStripSize) X(TIFFWriteScanline) X(TIFFFlush)
// clang-format on
static struct { SYMBOLS(GA_SYMBOL_FIELD) } lib;
static ga_library library = {GA_LIBRARY("libtiff.so.6", lib, SYMBOLS),
                             .remedy = "install libtiff 4.5 or later"};

// A file in memory.
typedef struct {
    const uint8_t *data;
    ga_text *written;
    uint64_t size, at;
    char problem[256]; // the first, which libtiff may yet get over
} session;

static tmsize_t on_read(thandle_t handle, void *to, tmsize_t bytes) {
    session *s = handle;
    if (s->at >= s->size) return 0;
    bytes = ga_min(bytes, (dim_t)(s->size - s->at));
    memcpy(to, s->data + s->at, (size_t)bytes);
    s->at += (uint64_t)bytes;
    return bytes;
}

static tmsize_t on_write(thandle_t handle, void *from, tmsize_t bytes) {
    session *s = handle;
    ga_text *file = s->written;
    while (file->length < s->at && !ga_failed()) ga_append(file, "", 1);
    if (ga_failed()) return -1;
    size_t over = (size_t)ga_min(bytes, (dim_t)(file->length - s->at));
    if (over) memcpy(file->data + s->at, from, over);
    ga_append(file, (const char *)from + over, (size_t)bytes - over);
    s->data = (const uint8_t *)file->data;
    s->size = file->length;
    s->at += (uint64_t)bytes;
    return ga_failed() ? -1 : bytes;
}

static toff_t on_seek(thandle_t handle, toff_t offset, int whence) {
    session *s = handle;
    return s->at = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? s->at : s->size);
}

static toff_t on_size(thandle_t handle) { return ((session *)handle)->size; }
static int on_close(thandle_t handle) { return (void)handle, 0; }

// Returning 1 keeps libtiff from printing.
static int on_message(TIFF *tiff, void *problem, const char *module, const char *format, va_list arguments) {
    (void)tiff, (void)module;
    if (problem && !*(char *)problem) vsnprintf(problem, sizeof((session *)0)->problem, format, arguments);
    return 1;
}

static TIFF *start(session *s, const char *mode) {
    TIFFOpenOptions *options = lib.TIFFOpenOptionsAlloc();
    if (!ga_check(options, AF_ERR_NO_MEM, "libtiff cannot start")) return NULL;
    lib.TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, s->problem);
    lib.TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
    TIFF *tiff = lib.TIFFClientOpenExt("libtiff", mode, s, on_read, on_write, on_seek, on_close, on_size,
                                       NULL, NULL, options);
    lib.TIFFOpenOptionsFree(options);
    return tiff;
}

static uint16_t short_field(TIFF *tiff, uint32_t tag) {
    uint16_t value = 1;
    lib.TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static dim_t long_field(TIFF *tiff, uint32_t tag) {
    uint32_t value = 0;
    lib.TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static int sample_format(af_dtype type) {
    ga_family family = ga_types[type].family;
    return family == GA_REAL       ? SAMPLEFORMAT_IEEEFP
           : family == GA_SIGNED   ? SAMPLEFORMAT_INT
           : family == GA_UNSIGNED ? SAMPLEFORMAT_UINT
                                   : -1;
}

// A strip is a tile as wide as the image. The last is short, whereas tiles overhang.
static bool read_samples(TIFF *tiff, ga_picture *p, dim_t width, dim_t height) {
    bool tiled = lib.TIFFIsTiled(tiff);
    int planes = short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? p->channels : 1;
    dim_t pixel = p->channels * (dim_t)ga_size(p->type), part = pixel / planes;
    uint8_t *tile = ga_scratch((size_t)(width * height * part));
    if (!tile) return false;
    uint32_t number = 0;
    for (int plane = 0; plane < planes; plane++)
        for (dim_t top = 0; top < p->height; top += height)
            for (dim_t left = 0; left < p->width; left += width) {
                dim_t rows = ga_min(height, p->height - top), columns = ga_min(width, p->width - left);
                dim_t bytes = (tiled ? height : rows) * width * part, run = planes > 1 ? 1 : columns;
                if ((tiled ? lib.TIFFReadEncodedTile : lib.TIFFReadEncodedStrip)(tiff, number++, tile,
                                                                                 bytes) != bytes)
                    return false;
                for (dim_t y = 0; y < rows; y++)
                    for (dim_t x = 0; x < columns; x += run)
                        memcpy(ga_picture_row(p, top + y) + (left + x) * pixel + plane * part,
                               tile + (y * width + x) * part, (size_t)(run * part));
            }
    return true;
}

// Palettes, packed bits, inks and the other colour spaces, which libtiff turns into 8-bit RGBA.
static bool read_converted(TIFF *tiff, ga_picture *p, dim_t width, dim_t height, int photometric) {
    char why[1024];
    if (!lib.TIFFRGBAImageOK(tiff, why)) return ga_fail(AF_ERR_NOT_SUPPORTED, "%s: %s", p->name, why);
    if (!ga_picture_new(p, width, height, 4, u8)) return false;
    uint32_t *packed = (uint32_t *)p->pixels;
    // Asking for the file's own orientation leaves the rows as they are stored.
    if (!lib.TIFFReadRGBAImageOriented(tiff, (uint32_t)width, (uint32_t)height, packed,
                                       short_field(tiff, TIFFTAG_ORIENTATION), 1))
        return false;
    p->channels = 3;
    p->grey = photometric <= PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_PALETTE;
    for (dim_t i = 0; i < width * height; i++) {
        uint8_t rgb[] = {TIFFGetR(packed[i]), TIFFGetG(packed[i]), TIFFGetB(packed[i])};
        p->grey &= rgb[0] == rgb[1] && rgb[0] == rgb[2];
        memcpy(p->pixels + 3 * i, rgb, 3);
    }
    return true;
}

static bool read_pixels(TIFF *tiff, ga_picture *p) {
    dim_t width = long_field(tiff, TIFFTAG_IMAGEWIDTH), height = long_field(tiff, TIFFTAG_IMAGELENGTH);
    bool tiled = lib.TIFFIsTiled(tiff);
    dim_t across = tiled ? long_field(tiff, TIFFTAG_TILEWIDTH) : width;
    dim_t down =
        tiled ? long_field(tiff, TIFFTAG_TILELENGTH) : ga_min(long_field(tiff, TIFFTAG_ROWSPERSTRIP), height);
    // Whole tiles are decoded, so the overhang counts.
    if (!ga_picture_fits(p, width, height) || !ga_picture_fits(p, across, down) ||
        (tiled && !ga_picture_fits(p, ga_div_up(width, across) * across, ga_div_up(height, down) * down)))
        return false;

    int channels = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL),
        bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE);
    int photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC),
        format = short_field(tiff, TIFFTAG_SAMPLEFORMAT);
    if (channels > 4)
        return ga_fail(AF_ERR_NOT_SUPPORTED, "%s has %d samples in a pixel; expected 1 to 4", p->name,
                       channels);
    bool inverted = photometric == PHOTOMETRIC_MINISWHITE && channels == 1 && format == SAMPLEFORMAT_UINT;
    bool plain = inverted || photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_RGB;
    for (af_dtype type = 0; type < GA_TYPES && plain; type++) {
        if (sample_format(type) != format || 8 * (int)ga_size(type) != bits) continue;
        if (!ga_picture_new(p, width, height, channels, type) || !read_samples(tiff, p, across, down))
            return false;
        for (size_t i = 0; inverted && i < ga_row_bytes(p) * (size_t)height; i++) p->pixels[i] ^= 255;
        return true;
    }
    return read_converted(tiff, p, width, height, photometric);
}

static void decode(ga_picture *p, const uint8_t *data, size_t size) {
    session s = {.data = data, .size = size};
    TIFF *tiff = start(&s, "rm");
    if (!tiff || !read_pixels(tiff, p)) ga_damaged(p, *s.problem ? s.problem : "its pixels cannot be read");
    if (tiff) lib.TIFFClose(tiff);
}

static bool write_pixels(TIFF *tiff, const ga_picture *p) {
    const uint32_t fields[][2] = {
        {TIFFTAG_IMAGEWIDTH, (uint32_t)p->width},
        {TIFFTAG_IMAGELENGTH, (uint32_t)p->height},
        {TIFFTAG_SAMPLESPERPIXEL, (uint32_t)p->channels},
        {TIFFTAG_BITSPERSAMPLE, 8 * (uint32_t)ga_size(p->type)},
        {TIFFTAG_SAMPLEFORMAT, (uint32_t)sample_format(p->type)},
        {TIFFTAG_PHOTOMETRIC, p->channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
        {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
    };
    bool fine = true;
    for (int i = 0; i < GA_LENGTH(fields); i++) fine &= lib.TIFFSetField(tiff, fields[i][0], fields[i][1]);
    fine &= lib.TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, lib.TIFFDefaultStripSize(tiff, 0));
    if (p->channels == 4)
        fine &= lib.TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
    for (dim_t y = 0; y < p->height && fine; y++)
        fine = lib.TIFFWriteScanline(tiff, ga_picture_row(p, y), (uint32_t)y, 0) == 1;
    return fine && lib.TIFFFlush(tiff);
}

static void encode(ga_text *file, const ga_picture *p) {
    session s = {.written = file};
    // BigTIFF, if 32-bit offsets might not reach.
    TIFF *tiff = start(&s, ga_row_bytes(p) * (size_t)p->height > INT32_MAX ? "w8" : "w");
    if (!tiff || !write_pixels(tiff, p)) ga_fail(AF_ERR_RUNTIME, "cannot write %s: %s", p->name, s.problem);
    if (tiff) lib.TIFFClose(tiff);
}

static bool recognises(const uint8_t *data) {
    return !memcmp(data, "II*\0", 4) || !memcmp(data, "MM\0*", 4) || !memcmp(data, "II+\0", 4) ||
           !memcmp(data, "MM\0+", 4);
}

static bool open_library(void) { return ga_library_open_plain(&library); }

const ga_codec ga_tiff = {"TIFF", recognises, open_library, decode, encode, f32};
