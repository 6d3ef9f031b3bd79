#include "io/codecs/tiff_pixels.h"

#include <string.h>

#include "io/codecs/tiff_colours.h"
#include "io/numbers.h"

// A strip is a tile as wide as the image. The last is short, whereas tiles overhang.
typedef struct {
    ga_tiff_file *file;
    dim_t width, height, across, down; // of the image, and of a tile
    bool tiled;
    int samples, planes, bits, photometric;
} layout;

static bool is_packed(const layout *l, af_dtype type) { return l->bits != 8 * (int)ga_size(type); }

// The type that holds a sample, or GA_TYPES.
static af_dtype sample_type(const layout *l) {
    int format = ga_tiff_short(l->file, TIFFTAG_SAMPLEFORMAT);
    bool is_index = l->photometric == PHOTOMETRIC_PALETTE && format == SAMPLEFORMAT_INT;
    if (format == SAMPLEFORMAT_VOID || is_index) format = SAMPLEFORMAT_UINT;
    int bits = format == SAMPLEFORMAT_IEEEFP || l->bits > 16 || l->bits < 1 ? l->bits : l->bits > 8 ? 16 : 8;
    af_dtype type = 0;
    while (type < GA_TYPES && (ga_tiff_sample_format(type) != format || 8 * (int)ga_size(type) != bits))
        type++;
    return type;
}

// Packed samples start from the highest bit, whatever the order of bytes.
static void unpack(void *to, af_dtype type, const uint8_t *row, dim_t index, int bits) {
    dim_t end = (index + 1) * bits;
    int value = 0;
    for (dim_t byte = index * bits / 8; byte < ga_div_up(end, 8); byte++) value = value << 8 | row[byte];
    value = value >> (-end & 7) & ((1 << bits) - 1);
    if (ga_types[type].family == GA_SIGNED && value >> (bits - 1)) value -= 1 << bits;
    if (ga_size(type) == 1)
        *(uint8_t *)to = (uint8_t)value;
    else
        *(uint16_t *)to = (uint16_t)value;
}

// Copies the samples that one plane has of `columns` pixels.
static void place_row(const layout *l, af_dtype type, uint8_t *to, const uint8_t *row, dim_t columns) {
    size_t size = ga_size(type), step = size * (size_t)l->planes;
    dim_t count = columns * l->samples / l->planes;
    if (is_packed(l, type))
        for (dim_t i = 0; i < count; i++) unpack(to + i * step, type, row, i, l->bits);
    else if (l->planes > 1)
        for (dim_t i = 0; i < count; i++) memcpy(to + i * step, row + i * size, size);
    else
        memcpy(to, row, (size_t)count * size);
}

// What a tile that was never written stands for: zeros, unless GDAL's tag names a value.
static ga_value empty_sample(const layout *l, af_dtype type) {
    char text[64];
    const char *named = ga_tiff_text(l->file, TIFFTAG_GDAL_NODATA);
    snprintf(text, sizeof text, "%s", named ? named : "0");
    long double value;
    ga_allow_long_double();
    // A value of f16 is a float here, and not as arrays store it.
    bool usable = type != f16 && ga_parse_number(text, type, &value) == GA_IS_NUMBER;
    return ga_value_from(type, usable ? (double)value : 0, 0);
}

static void fill_row(const layout *l, af_dtype type, uint8_t *to, ga_value sample, dim_t columns) {
    size_t size = ga_size(type);
    for (dim_t i = 0; i < columns * l->samples; i += l->planes) memcpy(to + i * size, &sample, size);
}

static bool is_empty(const layout *l, uint32_t number) {
    int error = 0;
    return !ga_libtiff.TIFFGetStrileByteCountWithErr(l->file->tiff, number, &error) && !error &&
           !l->file->short_table;
}

static bool read_samples(const layout *l, ga_picture *p) {
    dim_t size = (dim_t)ga_size(p->type),
          row_bytes = ga_div_up(l->across * l->samples / l->planes * l->bits, 8);
    uint8_t *tile = ga_scratch((size_t)(l->down * row_bytes));
    if (!tile) return false;
    ga_value blank = empty_sample(l, p->type);
    __typeof__(TIFFReadEncodedTile) *read =
        l->tiled ? ga_libtiff.TIFFReadEncodedTile : ga_libtiff.TIFFReadEncodedStrip;
    uint32_t number = 0;
    for (int plane = 0; plane < l->planes; plane++)
        for (dim_t top = 0; top < l->height; top += l->down)
            for (dim_t left = 0; left < l->width; left += l->across, number++) {
                dim_t rows = ga_min(l->down, l->height - top), columns = ga_min(l->across, l->width - left);
                dim_t bytes = (l->tiled ? l->down : rows) * row_bytes;
                bool empty = is_empty(l, number);
                if (!empty && (read(l->file->tiff, number, tile, bytes) != bytes || *l->file->problem))
                    return false;
                for (dim_t y = 0; y < rows; y++) {
                    uint8_t *to = ga_picture_row(p, top + y) + (left * l->samples + plane) * size;
                    if (empty)
                        fill_row(l, p->type, to, blank, columns);
                    else
                        place_row(l, p->type, to, tile + y * row_bytes, columns);
                }
            }
    return true;
}

// The other colour spaces, which libtiff turns into 8-bit RGBA.
static bool read_converted(const layout *l, ga_picture *p) {
    char why[1024];
    TIFF *tiff = l->file->tiff;
    if (!ga_libtiff.TIFFRGBAImageOK(tiff, why)) return ga_fail(AF_ERR_NOT_SUPPORTED, "%s: %s", p->name, why);
    if (!ga_picture_new(p, l->width, l->height, 4, u8)) return false;
    uint32_t *packed = (uint32_t *)p->pixels;
    // Asking for the file's own orientation leaves the rows as they are stored.
    if (!ga_libtiff.TIFFReadRGBAImageOriented(tiff, (uint32_t)l->width, (uint32_t)l->height, packed,
                                              ga_tiff_short(l->file, TIFFTAG_ORIENTATION), 1) ||
        *l->file->problem)
        return false;
    p->channels = 3;
    for (dim_t i = 0; i < l->width * l->height; i++)
        memcpy(p->pixels + 3 * i, (uint8_t[]){TIFFGetR(packed[i]), TIFFGetG(packed[i]), TIFFGetB(packed[i])},
               3);
    return true;
}

// An orientation names the sides of the image on which the first row and the first column lie.
static bool turn_upright(ga_picture *p, int orientation) {
    if (orientation <= ORIENTATION_TOPLEFT || orientation > ORIENTATION_LEFTBOT) return true;
    bool sideways = orientation >= ORIENTATION_LEFTTOP;
    int corner = (orientation - ORIENTATION_TOPLEFT) % 4; // of the first pixel, clockwise from the top left
    bool from_right = corner == 1 || corner == 2, from_bottom = corner >= 2;
    const ga_picture stored = *p;
    if (!ga_picture_new(p, sideways ? p->height : p->width, sideways ? p->width : p->height, p->channels,
                        p->type))
        return false;
    size_t pixel = (size_t)p->channels * ga_size(p->type);
    for (dim_t y = 0; y < p->height; y++)
        for (dim_t x = 0; x < p->width; x++) {
            dim_t i = from_bottom ? p->height - 1 - y : y, j = from_right ? p->width - 1 - x : x;
            memcpy(ga_picture_row(p, y) + x * pixel,
                   ga_picture_row(&stored, sideways ? j : i) + (sideways ? i : j) * pixel, pixel);
        }
    return true;
}

static layout layout_of(ga_tiff_file *file) {
    layout l = {.file = file,
                .width = ga_tiff_long(file, TIFFTAG_IMAGEWIDTH),
                .height = ga_tiff_long(file, TIFFTAG_IMAGELENGTH),
                .tiled = ga_libtiff.TIFFIsTiled(file->tiff),
                .samples = ga_tiff_short(file, TIFFTAG_SAMPLESPERPIXEL),
                .bits = ga_tiff_short(file, TIFFTAG_BITSPERSAMPLE),
                .photometric = ga_tiff_short(file, TIFFTAG_PHOTOMETRIC)};
    l.across = l.tiled ? ga_tiff_long(file, TIFFTAG_TILEWIDTH) : l.width;
    l.down = l.tiled ? ga_tiff_long(file, TIFFTAG_TILELENGTH)
                     : ga_min(ga_tiff_long(file, TIFFTAG_ROWSPERSTRIP), l.height);
    l.planes = ga_tiff_short(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? l.samples : 1;
    return l;
}

static bool is_within_limits(const layout *l, const ga_picture *p) {
    if (!ga_picture_fits(p, l->width, l->height) || !ga_picture_fits(p, l->across, l->down)) return false;
    // Whole tiles are decoded, so the overhang counts.
    dim_t width = ga_div_up(l->width, l->across) * l->across,
          height = l->tiled ? ga_div_up(l->height, l->down) * l->down : l->height;
    return ga_picture_fits(p, width, height) &&
           ga_check(width * height * l->samples <= 4 * GA_MAX_PIXELS, AF_ERR_SIZE,
                    "%s has %d samples in each of %lld pixels; the limit is 2^31 in all", p->name, l->samples,
                    width * height) &&
           ga_check(ga_tiff_long(l->file, TIFFTAG_IMAGEDEPTH) <= 1 &&
                        ga_tiff_long(l->file, TIFFTAG_TILEDEPTH) <= 1,
                    AF_ERR_NOT_SUPPORTED, "%s is a volume, or has tiles with a depth; save it as pages",
                    p->name);
}

static bool read_stored(layout *l, ga_picture *p) {
    // libjpeg can give RGB by itself.
    if (l->photometric == PHOTOMETRIC_YCBCR && l->planes == 1 && l->samples == 3 &&
        ga_tiff_short(l->file, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
        ga_libtiff.TIFFSetField(l->file->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        l->photometric = PHOTOMETRIC_RGB;
    af_dtype type = sample_type(l);
    bool old_jpeg = ga_tiff_short(l->file, TIFFTAG_COMPRESSION) == COMPRESSION_OJPEG;
    if (!ga_knows_tiff_colours(l->file, l->photometric) || (old_jpeg && l->samples > 1))
        return read_converted(l, p);
    return ga_check(type < GA_TYPES, AF_ERR_NOT_SUPPORTED,
                    "%s has samples of %d bits in format %d, which match no af_dtype", p->name, l->bits,
                    ga_tiff_short(l->file, TIFFTAG_SAMPLEFORMAT)) &&
           ga_picture_new(p, l->width, l->height, l->samples, type) && read_samples(l, p) &&
           ga_convert_tiff_colours(l->file, p, l->photometric);
}

bool ga_read_tiff_page(ga_tiff_file *file, ga_picture *p) {
    layout l = layout_of(file);
    *file->problem = 0; // libtiff has got over what was wrong with the directory
    p->grey = false;
    return is_within_limits(&l, p) && read_stored(&l, p) &&
           turn_upright(p, ga_tiff_short(file, TIFFTAG_ORIENTATION));
}
