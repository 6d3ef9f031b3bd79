#include "io/codecs/tiff_library.h"

#include <string.h>

struct ga_libtiff ga_libtiff;
static ga_library library = {GA_LIBRARY("libtiff.so.6", ga_libtiff, GA_TIFF_SYMBOLS),
                             .remedy = "install libtiff 4.5 or later"};

bool ga_open_libtiff(void) { return ga_library_open_plain(&library); }

static tmsize_t on_read(thandle_t handle, void *to, tmsize_t bytes) {
    ga_tiff_file *s = handle;
    if (s->at >= s->size) return 0;
    bytes = ga_min(bytes, (dim_t)(s->size - s->at));
    memcpy(to, s->data + s->at, (size_t)bytes);
    s->at += (uint64_t)bytes;
    return bytes;
}

static tmsize_t on_write(thandle_t handle, void *from, tmsize_t bytes) {
    ga_tiff_file *s = handle;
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
    ga_tiff_file *s = handle;
    return s->at = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? s->at : s->size);
}

static toff_t on_size(thandle_t handle) { return ((ga_tiff_file *)handle)->size; }
static int on_close(thandle_t handle) { return (void)handle, 0; }

// Without a mapping libtiff copies each tile, and some versions then refuse small ones that are not
// compressed.
static int on_map(thandle_t handle, void **base, toff_t *size) {
    const ga_tiff_file *s = handle;
    *base = (void *)s->data;
    *size = s->size;
    return !s->written;
}

static void on_unmap(thandle_t handle, void *base, toff_t size) { (void)handle, (void)base, (void)size; }

// Returning 1 keeps libtiff from printing.
static int on_error(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments) {
    (void)tiff, (void)module;
    ga_tiff_file *s = handle;
    if (!*s->problem) vsnprintf(s->problem, sizeof s->problem, format, arguments);
    return 1;
}

// The JPEG and fax decoders only warn when their data runs out, and warnings have no codes.
static bool tells_of_loss(const char *warning) {
    static const char *const signs[] = {"Premature", "Line length mismatch", "Corrupt JPEG",
                                        "Improper JPEG strip"};
    for (int i = 0; i < GA_LENGTH(signs); i++)
        if (strstr(warning, signs[i])) return !strstr(warning, "extraneous bytes");
    return false;
}

static int on_warning(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments) {
    (void)tiff;
    ga_tiff_file *s = handle;
    char warning[sizeof s->problem];
    vsnprintf(warning, sizeof warning, format, arguments);
    if (!*s->problem && tells_of_loss(warning)) memcpy(s->problem, warning, sizeof warning);
    s->short_table |= module && strcmp(module, "TIFFFetchStripThing") == 0;
    return 1;
}

bool ga_tiff_start(ga_tiff_file *file, const char *mode) {
    TIFFOpenOptions *options = ga_libtiff.TIFFOpenOptionsAlloc();
    if (!ga_check(options, AF_ERR_NO_MEM, "libtiff cannot start")) return false;
    ga_libtiff.TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, file);
    ga_libtiff.TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, file);
    file->tiff = ga_libtiff.TIFFClientOpenExt("libtiff", mode, file, on_read, on_write, on_seek, on_close,
                                              on_size, on_map, on_unmap, options);
    ga_libtiff.TIFFOpenOptionsFree(options);
    return file->tiff != NULL;
}

int ga_tiff_short(const ga_tiff_file *file, uint32_t tag) {
    uint16_t value = 1;
    ga_libtiff.TIFFGetFieldDefaulted(file->tiff, tag, &value);
    return value;
}

dim_t ga_tiff_long(const ga_tiff_file *file, uint32_t tag) {
    uint32_t value = 0;
    ga_libtiff.TIFFGetFieldDefaulted(file->tiff, tag, &value);
    return value;
}

const char *ga_tiff_text(const ga_tiff_file *file, uint32_t tag) {
    const TIFFField *field = ga_libtiff.TIFFFindField(file->tiff, tag, TIFF_ASCII);
    const char *text = NULL;
    uint32_t count = 0;
    if (field && !ga_libtiff.TIFFFieldPassCount(field)) ga_libtiff.TIFFGetField(file->tiff, tag, &text);
    if (!field || ga_libtiff.TIFFFieldSetGetCountSize(field) != sizeof count) return text;
    ga_libtiff.TIFFGetField(file->tiff, tag, &count, &text);
    return count && text && memchr(text, 0, count) ? text : NULL;
}

int ga_tiff_sample_format(af_dtype type) {
    ga_family family = ga_types[type].family;
    return family == GA_REAL       ? SAMPLEFORMAT_IEEEFP
           : family == GA_SIGNED   ? SAMPLEFORMAT_INT
           : family == GA_UNSIGNED ? SAMPLEFORMAT_UINT
                                   : -1;
}
