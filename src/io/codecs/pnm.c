// PBM, PGM and PPM, plain or raw (P1 to P6), PAM (P7), and PFM (Pf, PF).
#include <string.h>

#include "core/files.h"
#include "io/codecs/codec.h"

typedef struct {
    ga_picture *picture;
    const uint8_t *at, *end;
} reader;

static bool is_space(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static bool is_digit(const reader *r) { return r->at < r->end && *r->at >= '0' && *r->at <= '9'; }

static void skip_line(reader *r) {
    while (r->at < r->end && *r->at != '\n' && *r->at != '\r') r->at++;
}

static void skip_blanks(reader *r) {
    while (r->at < r->end && (is_space(*r->at) || *r->at == '#'))
        if (*r->at++ == '#') skip_line(r);
}

static bool take_word(reader *r, const char *word) {
    skip_blanks(r);
    size_t length = strlen(word);
    bool found = (size_t)(r->end - r->at) >= length && memcmp(r->at, word, length) == 0;
    if (found) r->at += length;
    return found;
}

// A plain bitmap's digits need no space between them.
static dim_t take_number(reader *r, bool one_digit) {
    skip_blanks(r);
    if (!is_digit(r))
        return ga_damaged(r->picture, r->at < r->end ? "expected a whole number" : "it is cut off");
    dim_t number = 0;
    do number = ga_min(10 * number + *r->at++ - '0', UINT32_MAX);
    while (!one_digit && is_digit(r));
    return number;
}

// One blank ends the header. A CR LF counts as one if the file's length says so.
static bool find_raster(reader *r, dim_t bytes) {
    if (r->at < r->end && *r->at == '#') skip_line(r);
    if (r->end - r->at <= bytes) return ga_damaged(r->picture, "it is cut off");
    if (!is_space(*r->at)) return ga_damaged(r->picture, "expected a blank after the header");
    r->at += r->end - r->at == bytes + 2 && memcmp(r->at, "\r\n", 2) == 0 ? 2 : 1;
    return true;
}

typedef struct {
    dim_t width, height, channels, most;
} header;

static header read_pam_header(reader *r) {
    static const char *const words[] = {"WIDTH", "HEIGHT", "DEPTH", "MAXVAL"};
    dim_t values[GA_LENGTH(words)] = {0};
    while (!ga_failed() && !take_word(r, "ENDHDR")) {
        int i = 0;
        while (i < GA_LENGTH(words) && !take_word(r, words[i])) i++;
        if (i < GA_LENGTH(words))
            values[i] = take_number(r, false);
        else if (take_word(r, "TUPLTYPE"))
            skip_line(r);
        else
            ga_damaged(r->picture, "its header has an unknown line, or no ENDHDR");
    }
    return (header){values[0], values[1], values[2], values[3]};
}

static header read_header(reader *r, int kind) {
    if (kind == '7') return read_pam_header(r);
    header h = {.channels = strchr("36F", kind) ? 3 : 1, .most = 1};
    h.width = take_number(r, false);
    h.height = take_number(r, false);
    if (strchr("2356", kind)) h.most = take_number(r, false);
    return h;
}

static dim_t take_sample(reader *r, int kind, dim_t i) {
    const ga_picture *p = r->picture;
    if (kind == '1') return take_number(r, true) ^ 1;
    if (kind <= '3') return take_number(r, false);
    if (kind > '4') return p->type == u8 ? r->at[i] : r->at[2 * i] << 8 | r->at[2 * i + 1];
    dim_t x = i % p->width;
    return ~r->at[i / p->width * ga_div_up(p->width, 8) + x / 8] >> (7 - x % 8) & 1;
}

static void decode(ga_picture *p, const uint8_t *data, size_t size) {
    reader r = {p, data + 2, data + size};
    int kind = data[1];
    header h = read_header(&r, kind);
    if (h.most < 1 || h.most > UINT16_MAX) ga_damaged(p, "its largest value is not 1 to 65535");
    if (!ga_check(h.channels >= 1 && h.channels <= 4, AF_ERR_NOT_SUPPORTED,
                  "%s has a depth of %lld; expected 1 to 4", p->name, h.channels) ||
        !ga_picture_new(p, h.width, h.height, (int)h.channels, h.most > UINT8_MAX ? u16 : u8))
        return;
    dim_t row = kind == '4' ? ga_div_up(h.width, 8) : (dim_t)ga_row_bytes(p);
    if (kind >= '4' && !find_raster(&r, row * h.height)) return;

    dim_t count = h.width * h.height * h.channels, full = p->type == u8 ? UINT8_MAX : UINT16_MAX;
    if (kind > '4' && h.most == full) {
        memcpy(p->pixels, r.at, (size_t)(row * h.height));
        if (GA_LITTLE_ENDIAN) ga_swap_bytes(p->pixels, (size_t)(row * h.height), ga_size(p->type));
        return;
    }
    for (dim_t i = 0; i < count && !ga_failed(); i++) {
        dim_t value = take_sample(&r, kind, i);
        if (value > h.most) ga_damaged(p, "a sample is above its largest value");
        if (p->type == u8)
            p->pixels[i] = (uint8_t)(value * full / h.most);
        else
            ((uint16_t *)p->pixels)[i] = (uint16_t)(value * full / h.most);
    }
}

static void encode(ga_text *file, const ga_picture *p) {
    int most = p->type == u8 ? UINT8_MAX : UINT16_MAX;
    if (p->channels == 4)
        ga_printf(file, "P7\nWIDTH %lld\nHEIGHT %lld\nDEPTH 4\nMAXVAL %d\nTUPLTYPE RGB_ALPHA\nENDHDR\n",
                  p->width, p->height, most);
    else
        ga_printf(file, "P%d\n%lld %lld\n%d\n", p->channels == 1 ? 5 : 6, p->width, p->height, most);
    size_t bytes = ga_row_bytes(p) * (size_t)p->height;
    if (GA_LITTLE_ENDIAN) ga_swap_bytes(p->pixels, bytes, ga_size(p->type));
    ga_append(file, (const char *)p->pixels, bytes);
}

// Rows run from the bottom. Of the scale only the sign counts, which gives the byte order.
static void decode_floats(ga_picture *p, const uint8_t *data, size_t size) {
    reader r = {p, data + 2, data + size};
    header h = read_header(&r, data[1]);
    bool little = take_word(&r, "-");
    take_number(&r, false);
    while (r.at < r.end && !is_space(*r.at)) r.at++;
    if (!ga_picture_new(p, h.width, h.height, (int)h.channels, f32)) return;
    size_t row = ga_row_bytes(p);
    if (!find_raster(&r, (dim_t)row * h.height)) return;
    for (dim_t y = h.height - 1; y >= 0; y--, r.at += row) memcpy(ga_picture_row(p, y), r.at, row);
    if (little != GA_LITTLE_ENDIAN) ga_swap_bytes(p->pixels, row * (size_t)h.height, sizeof(float));
}

static void encode_floats(ga_text *file, const ga_picture *p) {
    if (!ga_check(p->type == f32 && p->channels != 4, AF_ERR_NOT_SUPPORTED,
                  "PFM holds 1 or 3 channels of f32, from af_save_image_native"))
        return;
    ga_printf(file, "P%c\n%lld %lld\n%s1.0\n", p->channels == 1 ? 'f' : 'F', p->width, p->height,
              GA_LITTLE_ENDIAN ? "-" : "");
    for (dim_t y = p->height - 1; y >= 0; y--)
        ga_append(file, (const char *)ga_picture_row(p, y), ga_row_bytes(p));
}

static bool starts_with(const uint8_t *data, const char *kinds) {
    return data[0] == 'P' && data[1] && strchr(kinds, data[1]) && (is_space(data[2]) || data[2] == '#');
}

static bool recognises(const uint8_t *data) { return starts_with(data, "1234567"); }
static bool recognises_floats(const uint8_t *data) { return starts_with(data, "fF"); }

const ga_codec ga_pnm = {"PNM", recognises, NULL, decode, encode, u16};
const ga_codec ga_pfm = {"PFM", recognises_floats, NULL, decode_floats, encode_floats, f32};
