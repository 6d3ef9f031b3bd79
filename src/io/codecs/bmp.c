// Windows and OS/2 bitmaps: palettes, run lengths and bit fields.
#include <string.h>

#include "io/codecs/codec.h"

// Where the fields lie, and the sizes of the headers.
enum { FILE_SIZE = 2, OFFSET = 10, INFO = 14, WIDTH = 18, HEIGHT = 22, PLANES = 26, BITS = 28, PACKING = 30 };
enum { RASTER_SIZE = 34, COLOURS = 46, MASKS = 54, COLOUR_SPACE = 70 };
enum { CORE_HEADER = 12, PLAIN_HEADER = 40, ALPHA_HEADER = 56, OS2_HEADER = 64, V4_HEADER = 108 };
enum { PLAIN, RUNS_8, RUNS_4, FIELDS, ALPHA_FIELDS = 6 };

static const uint32_t byte_masks[4] = {0xff0000, 0xff00, 0xff, 0xff000000};

typedef struct {
    const uint8_t *data;
    dim_t size, at;
    int bits;
    bool top_down;
    uint32_t masks[4];
    uint8_t palette[256][3];
} bitmap;

// Zero past the end.
static uint32_t get(const bitmap *b, dim_t at, int bytes) {
    uint32_t value = 0;
    for (int i = 0; i < bytes && at + i < b->size; i++) value |= (uint32_t)b->data[at + i] << 8 * i;
    return value;
}

// Index i of those that are packed from byte `at`, high bits first.
static int get_index(const bitmap *b, dim_t at, dim_t i) {
    return (int)get(b, at + i * b->bits / 8, 1) >> (8 - b->bits - i * b->bits % 8) & ((1 << b->bits) - 1);
}

static uint8_t *pixel_at(const bitmap *b, const ga_picture *p, dim_t x, dim_t y) {
    return ga_picture_row(p, b->top_down ? y : p->height - 1 - y) + x * p->channels;
}

static dim_t padded_row(dim_t width, int bits) { return ga_div_up(width * bits, 32) * 4; }

static uint8_t field_of(uint32_t pixel, uint32_t mask) {
    if (!mask) return 0;
    int shift = __builtin_ctz(mask);
    uint64_t value = (pixel & mask) >> shift, most = mask >> shift;
    return (uint8_t)(most == 255 ? value : value * 255 / most);
}

static bool read_rows(const bitmap *b, const ga_picture *p) {
    dim_t row = padded_row(p->width, b->bits);
    if (b->at + row * (p->height - 1) + ga_div_up(p->width * b->bits, 8) > b->size) return false;
    for (dim_t y = 0, at = b->at; y < p->height; y++, at += row) {
        uint8_t *to = pixel_at(b, p, 0, y);
        for (dim_t x = 0; x < p->width && b->bits <= 8; x++)
            memcpy(to + 3 * x, b->palette[get_index(b, at, x)], 3);
        for (dim_t x = 0; x < p->width && b->bits > 8; x++) {
            uint32_t pixel = get(b, at + x * b->bits / 8, b->bits / 8);
            for (int c = 0; c < p->channels; c++) *to++ = field_of(pixel, b->masks[c]);
        }
    }
    return true;
}

// False if the data end early. Without `paint` it only finds that out.
static bool read_runs(const bitmap *b, const ga_picture *p, bool paint) {
    enum { END_ROW, END_IMAGE, JUMP };
    for (dim_t at = b->at, x = 0, y = 0; y < p->height;) {
        if (at + 2 > b->size) return false;
        dim_t run = b->data[at], code = b->data[at + 1];
        at += 2;
        if (run || code > JUMP) {
            for (dim_t i = 0; i < (run ? run : code) && x < p->width; i++, x++) {
                int index = run ? get_index(b, at - 1, i % (8 / b->bits)) : get_index(b, at, i);
                if (paint) memcpy(pixel_at(b, p, x, y), b->palette[index], 3);
            }
            if (!run) at += ga_div_up(code * b->bits, 16) * 2;
        } else if (code == JUMP) {
            x += get(b, at++, 1);
            y += get(b, at++, 1);
        } else {
            x = 0;
            y = code == END_IMAGE ? p->height : y + 1;
        }
    }
    return true;
}

static void read_palette(bitmap *b, ga_picture *p, dim_t header) {
    int entry = header == CORE_HEADER ? 3 : 4;
    dim_t count = ga_min(1 << b->bits, (b->at - INFO - header) / entry);
    if (count < 1) ga_damaged(p, "it has no palette");
    p->grey = true;
    for (dim_t i = 0; i < count; i++) {
        uint8_t *rgb = b->palette[i];
        for (int c = 0; c < 3; c++) rgb[c] = (uint8_t)get(b, INFO + header + i * entry + 2 - c, 1);
        p->grey &= rgb[0] == rgb[1] && rgb[0] == rgb[2];
    }
}

// In a plain 32-bit file the fourth byte is alpha only if it is ever set.
static bool uses_fourth_byte(const bitmap *b, dim_t pixels) {
    for (dim_t i = 0; i < pixels && b->at + 4 * i + 3 < b->size; i++)
        if (b->data[b->at + 4 * i + 3]) return true;
    return false;
}

static void decode(ga_picture *p, const uint8_t *data, size_t size) {
    bitmap b = {.data = data, .size = (dim_t)size, .masks = {0x7c00, 0x3e0, 0x1f}};
    b.at = get(&b, OFFSET, 4);
    dim_t header = get(&b, INFO, 4);
    bool core = header == CORE_HEADER;
    dim_t width = core ? (int32_t)get(&b, WIDTH, 2) : (int32_t)get(&b, WIDTH, 4);
    dim_t height = core ? (int32_t)get(&b, WIDTH + 2, 2) : (int32_t)get(&b, HEIGHT, 4);
    b.bits = (int)get(&b, core ? WIDTH + 6 : BITS, 2);
    b.top_down = height < 0;
    if (b.top_down) height = -height;
    uint32_t packing = header >= PLAIN_HEADER ? get(&b, PACKING, 4) : PLAIN;
    if (header < CORE_HEADER || b.at < INFO + header || b.at > b.size) ga_damaged(p, "its header is cut off");
    if (!ga_picture_fits(p, width, height)) return;

    bool fields = (packing == FIELDS || packing == ALPHA_FIELDS) && header != OS2_HEADER;
    bool runs = (packing == RUNS_8 && b.bits == 8) || (packing == RUNS_4 && b.bits == 4);
    bool indexed = b.bits == 1 || b.bits == 2 || b.bits == 4 || b.bits == 8;
    bool direct = b.bits == 16 || b.bits == 24 || b.bits == 32;
    if (!ga_check(runs || (indexed && packing == PLAIN) || (direct && (fields || packing == PLAIN)),
                  AF_ERR_NOT_SUPPORTED, "%s is a BMP file of %d bits with compression %u, which is not read",
                  p->name, b.bits, packing))
        return;
    if (indexed) read_palette(&b, p, header);
    for (int c = 0; c < (header >= ALPHA_HEADER || packing == ALPHA_FIELDS ? 4 : 3) && fields; c++)
        b.masks[c] = get(&b, MASKS + 4 * c, 4);
    if (!fields && b.bits > 16)
        memcpy(b.masks, byte_masks,
               (b.bits == 32 && uses_fourth_byte(&b, width * height) ? 4 : 3) * sizeof *b.masks);

    if (!ga_picture_new(p, width, height, b.masks[3] ? 4 : 3, u8)) return;
    if (!(runs ? read_runs(&b, p, false) : read_rows(&b, p))) {
        ga_damaged(p, "it is cut off");
    } else if (runs) {
        for (dim_t i = 0; i < width * height; i++) memcpy(p->pixels + 3 * i, b.palette[0], 3);
        read_runs(&b, p, true);
    }
}

static void put(uint8_t *to, dim_t value) {
    for (int i = 0; i < 4; i++) to[i] = (uint8_t)(value >> 8 * i);
}

static void encode(ga_text *file, const ga_picture *p) {
    int bits = 8 * p->channels, header = p->channels == 4 ? V4_HEADER : PLAIN_HEADER;
    int colours = p->channels == 1 ? 256 : 0, offset = INFO + header + 4 * colours;
    dim_t row = padded_row(p->width, bits), raster = row * p->height;
    const dim_t fields[][2] = {{FILE_SIZE, offset + raster},
                               {OFFSET, offset},
                               {INFO, header},
                               {WIDTH, p->width},
                               {HEIGHT, p->height},
                               {PLANES, 1},
                               {BITS, bits},
                               {RASTER_SIZE, raster},
                               {COLOURS, colours}};
    uint8_t start[INFO + PLAIN_HEADER + 4 * 256] = "BM";
    for (int i = 0; i < GA_LENGTH(fields); i++) put(start + fields[i][0], fields[i][1]);
    for (int i = 0; i < colours; i++) put(start + INFO + header + 4 * i, i * 0x10101);
    if (p->channels == 4) {
        put(start + PACKING, FIELDS);
        for (int c = 0; c < 4; c++) put(start + MASKS + 4 * c, byte_masks[c]);
        put(start + COLOUR_SPACE, 0x73524742); // "sRGB"
    }
    ga_append(file, (const char *)start, (size_t)offset);

    size_t used = ga_row_bytes(p);
    for (dim_t y = p->height - 1; y >= 0; y--) {
        uint8_t *pixels = ga_picture_row(p, y);
        for (size_t i = 0; i < used && !colours; i += (size_t)p->channels) {
            uint8_t red = pixels[i];
            pixels[i] = pixels[i + 2];
            pixels[i + 2] = red;
        }
        ga_append(file, (const char *)pixels, used);
        ga_append(file, "\0\0\0", (size_t)row - used);
    }
}

static bool recognises(const uint8_t *data) { return memcmp(data, "BM", 2) == 0; }

const ga_codec ga_bmp = {"BMP", recognises, NULL, decode, encode, u8};
