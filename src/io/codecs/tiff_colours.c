#include "io/codecs/tiff_colours.h"

#include <math.h>
#include <string.h>

enum { RGB = 3, CMYK = 4 };

static dim_t pixels_of(const ga_picture *p) { return p->width * p->height; }

static double get(const ga_picture *p, dim_t pixel, int channel) {
    dim_t at = pixel * p->channels + channel;
    if (p->type == u8) return p->pixels[at];
    double parts[2];
    ga_value_parts(p->type, ga_value_load(p->type, p->pixels + at * ga_size(p->type)), parts);
    return parts[0];
}

// An integer type cuts off the fraction. It is not for f16.
static void set(const ga_picture *p, dim_t pixel, int channel, double sample) {
    dim_t at = pixel * p->channels + channel;
    if (p->type == u8) {
        p->pixels[at] = (uint8_t)sample;
        return;
    }
    ga_value value = ga_value_from(p->type, sample, 0);
    memcpy(p->pixels + at * ga_size(p->type), &value, ga_size(p->type));
}

// The sample that stands for white, for full ink and for no transparency.
static double full_scale(af_dtype type, int bits) {
    return ga_is_floating(type) ? 1 : ldexp(1, bits - (ga_types[type].family == GA_SIGNED)) - 1;
}

// Gives p new pixels, in which `colours` channels that are yet to be set take the place of the first
// `old_colours`. The others are scaled.
static bool replace_colours(ga_picture *p, int old_colours, int colours, af_dtype type, double scale) {
    const ga_picture old = *p;
    if (!ga_picture_new(p, p->width, p->height, old.channels - old_colours + colours, type)) return false;
    for (dim_t i = 0; i < pixels_of(p); i++)
        for (int c = colours; c < p->channels; c++) {
            double sample = get(&old, i, c - colours + old_colours) * scale;
            set(p, i, c, ga_is_floating(type) ? sample : round(sample));
        }
    return true;
}

static bool look_up(const ga_tiff_file *file, ga_picture *p, int bits) {
    const uint16_t *map[RGB];
    if (bits > 16 || ga_is_floating(p->type) ||
        !ga_libtiff.TIFFGetField(file->tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return ga_damaged(p, "it has no palette that fits its samples");
    // A palette has 16 bits, but old programs filled in only the low 8.
    bool wide = false;
    for (int i = 0; i < RGB << bits; i++) wide |= map[i % RGB][i / RGB] > UINT8_MAX;
    int shift = wide && bits <= 8 ? 8 : 0;
    const ga_picture old = *p;
    double scale = full_scale(p->type, 8 * (int)ga_size(p->type)) / full_scale(p->type, bits);
    if (!replace_colours(p, 1, RGB, p->type, scale)) return false;
    p->grey = true;
    for (dim_t i = 0; i < pixels_of(p); i++) {
        int index = (int)get(&old, i, 0) & ((1 << bits) - 1), red = map[0][index] >> shift;
        for (int c = 0; c < RGB; c++) {
            set(p, i, c, map[c][index] >> shift);
            p->grey &= map[c][index] >> shift == red;
        }
    }
    return true;
}

static void scale_to_bytes(ga_picture *p, int bits) {
    uint8_t scaled[UINT8_MAX + 1];
    for (int i = 0; i <= UINT8_MAX; i++)
        scaled[i] = (uint8_t)fmin(round(i * UINT8_MAX / full_scale(u8, bits)), UINT8_MAX);
    for (dim_t i = 0; i < pixels_of(p) * p->channels; i++) p->pixels[i] = scaled[p->pixels[i]];
}

// The channel by which the colours have been multiplied, or 0.
static int associated_alpha(const ga_tiff_file *file, const ga_picture *p) {
    uint16_t count = 0, *kinds = NULL;
    ga_libtiff.TIFFGetField(file->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (int i = 0; i < count && count < p->channels; i++)
        if (kinds[i] == EXTRASAMPLE_ASSOCALPHA) return p->channels - count + i;
    return 0;
}

static void divide_by_alpha(ga_picture *p, int colours, int alpha, double full) {
    for (dim_t i = 0; i < pixels_of(p); i++) {
        double cover = get(p, i, alpha);
        for (int c = 0; c < colours && cover > 0 && cover < full; c++) {
            double colour = get(p, i, c) * full / cover;
            set(p, i, c, ga_is_floating(p->type) ? colour : fmin(round(colour), full));
        }
    }
}

// Integers have their bits flipped, which mirrors a signed range too and is exact in 64 bits.
static void invert(ga_picture *p, int bits) {
    size_t size = ga_size(p->type);
    uint64_t mask = ga_types[p->type].family == GA_SIGNED ? UINT64_MAX : UINT64_MAX >> (64 - bits);
    for (dim_t i = 0; i < pixels_of(p); i++) {
        uint8_t *sample = p->pixels + i * p->channels * size;
        if (ga_is_floating(p->type))
            set(p, i, 0, 1 - get(p, i, 0));
        else
            for (size_t b = 0; b < size; b++)
                sample[GA_LITTLE_ENDIAN ? b : size - 1 - b] ^= (uint8_t)(mask >> 8 * b);
    }
}

static bool inks_to_rgb(ga_picture *p, double full) {
    const ga_picture inks = *p;
    if (!replace_colours(p, CMYK, RGB, p->type, 1)) return false;
    for (dim_t i = 0; i < pixels_of(p); i++)
        for (int c = 0; c < RGB; c++)
            set(p, i, c,
                (full - fmax(get(&inks, i, c), 0)) * (full - fmax(get(&inks, i, CMYK - 1), 0)) / full);
    return true;
}

// CIE 1976 L*a*b*, whose white becomes sRGB's. libtiff's own conversion leaves a yellow cast.
static void lab_to_rgb(ga_picture *p, double full) {
    // From XYZ under D50, each over the white's own, by Bradford's adaptation.
    static const double to_linear[RGB][RGB] = {
        {3.021727, -1.616867, -0.404860}, {-0.943748, 1.916141, 0.027607}, {0.069371, -0.228991, 1.159620}};
    const double knee = 6.0 / 29, range = full + 1;
    for (dim_t i = 0; i < pixels_of(p); i++) {
        // a* and b* are signed, from -128 to 128.
        double a = remainder(get(p, i, 1) + 0.5, range) - 0.5, b = remainder(get(p, i, 2) + 0.5, range) - 0.5;
        double y = (100 * get(p, i, 0) / full + 16) / 116;
        double xyz[] = {y + a * 256 / range / 500, y, y - b * 256 / range / 200};
        for (int k = 0; k < RGB; k++)
            xyz[k] = xyz[k] > knee ? xyz[k] * xyz[k] * xyz[k] : 3 * knee * knee * (xyz[k] - 4.0 / 29);
        for (int c = 0; c < RGB; c++) {
            double linear = to_linear[c][0] * xyz[0] + to_linear[c][1] * xyz[1] + to_linear[c][2] * xyz[2];
            double encoded = linear > 0.0031308 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
            set(p, i, c, round(full * fmax(0, fmin(encoded, 1))));
        }
    }
}

bool ga_knows_tiff_colours(const ga_tiff_file *file, int photometric) {
    if (photometric == PHOTOMETRIC_CIELAB)
        return ga_tiff_short(file, TIFFTAG_SAMPLESPERPIXEL) >= RGB &&
               ga_tiff_short(file, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_UINT &&
               (ga_tiff_short(file, TIFFTAG_BITSPERSAMPLE) == 8 ||
                ga_tiff_short(file, TIFFTAG_BITSPERSAMPLE) == 16);
    if (photometric != PHOTOMETRIC_SEPARATED) return photometric <= PHOTOMETRIC_PALETTE;
    return ga_tiff_short(file, TIFFTAG_INKSET) == INKSET_CMYK &&
           ga_tiff_short(file, TIFFTAG_SAMPLESPERPIXEL) >= CMYK;
}

bool ga_convert_tiff_colours(const ga_tiff_file *file, ga_picture *p, int photometric) {
    int bits = ga_tiff_short(file, TIFFTAG_BITSPERSAMPLE);
    bool palette = photometric == PHOTOMETRIC_PALETTE, inks = photometric == PHOTOMETRIC_SEPARATED,
         inverted = photometric == PHOTOMETRIC_MINISWHITE;
    if (palette && !look_up(file, p, bits)) return false;
    if (!palette && p->type == u8 && bits < 8) scale_to_bytes(p, bits);
    if (palette || p->type == u8) bits = 8 * (int)ga_size(p->type);

    int alpha = associated_alpha(file, p);
    if (p->type == f16 && (alpha || inks || inverted) && !replace_colours(p, 0, 0, f32, 1)) return false;
    double full = full_scale(p->type, bits);
    if (photometric == PHOTOMETRIC_CIELAB) {
        lab_to_rgb(p, full);
        return true;
    }
    if (alpha)
        divide_by_alpha(p,
                        (int)ga_min(alpha, inks                                        ? CMYK
                                           : palette || photometric == PHOTOMETRIC_RGB ? RGB
                                                                                       : 1),
                        alpha, full);
    if (inverted) invert(p, bits);
    return !inks || inks_to_rgb(p, full);
}
