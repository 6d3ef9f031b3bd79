// libtiff, on a file in memory.
#pragma once

#include <tiffio.h>

#include "core/loader.h"
#include "io/codecs/codec.h"

// clang-format off
#define GA_TIFF_SYMBOLS(X)                                                                                   \
    X(TIFFOpenOptionsAlloc) X(TIFFOpenOptionsFree) X(TIFFOpenOptionsSetErrorHandlerExtR)                     \
    X(TIFFOpenOptionsSetWarningHandlerExtR) X(TIFFClientOpenExt) X(TIFFClose) X(TIFFGetField)                \
    X(TIFFGetFieldDefaulted) X(TIFFFindField) X(TIFFFieldPassCount) X(TIFFFieldSetGetCountSize)              \
    X(TIFFLastDirectory) X(TIFFReadDirectory) X(TIFFCurrentDirOffset) X(TIFFSetSubDirectory) X(TIFFIsTiled)  \
    X(TIFFGetStrileByteCountWithErr) X(TIFFReadEncodedStrip) X(TIFFReadEncodedTile) X(TIFFRGBAImageOK)       \
    X(TIFFReadRGBAImageOriented) X(TIFFSetField) X(TIFFDefaultStripSize) X(TIFFWriteScanline) X(TIFFFlush)
// clang-format on
extern struct ga_libtiff { GA_TIFF_SYMBOLS(GA_SYMBOL_FIELD) } ga_libtiff;
bool ga_open_libtiff(void);

typedef struct {
    TIFF *tiff;
    const uint8_t *data;
    ga_text *written;
    uint64_t size, at;
    // The first error, which libtiff may yet get over, or warning that it has made pixels up.
    char problem[256];
    bool short_table; // it has made up the lengths of some strips or tiles, as zeros
} ga_tiff_file;

// Opens `data` and `size`, or `written`, in a mode of TIFFOpen().
bool ga_tiff_start(ga_tiff_file *file, const char *mode);

// A field of the current directory or its default, and else 1 and 0.
int ga_tiff_short(const ga_tiff_file *file, uint32_t tag);
dim_t ga_tiff_long(const ga_tiff_file *file, uint32_t tag);
// One that this version of libtiff may not know; NULL if it is absent.
const char *ga_tiff_text(const ga_tiff_file *file, uint32_t tag);

// The SampleFormat of a type, or -1.
int ga_tiff_sample_format(af_dtype type);
