// TIFF: which of a file's directories are its pages, and writing.
#include <string.h>

#include "core/list.h"
#include "io/codecs/tiff_pixels.h"

// Where each page's directory lies.
typedef GA_LIST(uint64_t) page_list;

// Thumbnails, the overviews of a pyramid and masks are not.
static bool is_page(const ga_tiff_file *file) {
    return !(ga_tiff_long(file, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
}

static void note_if_page(const ga_tiff_file *file, page_list *pages) {
    if (is_page(file)) (void)ga_push(*pages, ga_libtiff.TIFFCurrentDirOffset(file->tiff));
}

// Cameras put a thumbnail first, and the image in a directory below it.
static bool find_page_below(const ga_tiff_file *file, uint64_t first, page_list *pages) {
    enum { MOST_CHILDREN = 16 }; // cameras write two or three
    uint16_t count = 0;
    uint64_t *offsets, children[MOST_CHILDREN] = {0};
    if (!ga_libtiff.TIFFSetSubDirectory(file->tiff, first)) return false;
    if (ga_libtiff.TIFFGetField(file->tiff, TIFFTAG_SUBIFD, &count, &offsets) && count)
        memcpy(children, offsets, (size_t)ga_min(count, MOST_CHILDREN) * sizeof *offsets);
    for (int i = 0; i < ga_min(count, MOST_CHILDREN) && !pages->count; i++) {
        if (!ga_libtiff.TIFFSetSubDirectory(file->tiff, children[i])) return false;
        note_if_page(file, pages);
    }
    // A file of thumbnails alone gives its first.
    return pages->count || ga_push(*pages, first);
}

static bool find_pages(const ga_tiff_file *file, bool all, page_list *pages) {
    uint64_t first = ga_libtiff.TIFFCurrentDirOffset(file->tiff);
    note_if_page(file, pages);
    while ((all || !pages->count) && !ga_libtiff.TIFFLastDirectory(file->tiff)) {
        if (!ga_libtiff.TIFFReadDirectory(file->tiff)) return false;
        note_if_page(file, pages);
    }
    return pages->count || find_page_below(file, first, pages);
}

// Past 4 GiB, ImageJ gives a stack's first page a directory and the others none.
static bool has_every_page(const ga_tiff_file *file, const ga_picture *p, int pages) {
    static const char program[] = "ImageJ=", key[] = "\nimages=";
    const char *text = ga_tiff_text(file, TIFFTAG_IMAGEDESCRIPTION);
    const char *line = text && !strncmp(text, program, strlen(program)) ? strstr(text, key) : NULL;
    long long images = line && p->stack && pages == 1 ? strtoll(line + strlen(key), NULL, 10) : 0;
    return ga_check(images <= ga_tiff_short(file, TIFFTAG_SAMPLESPERPIXEL), AF_ERR_NOT_SUPPORTED,
                    "%s says that it has %lld images, but lists one; save it as BigTIFF", p->name, images);
}

static bool read_pages(ga_tiff_file *file, ga_picture *p, const page_list *pages) {
    // Skipped pages need not be decoded. If there are too few, the last is, and counts as skipped.
    int first = p->stack ? (int)ga_min(p->stack->skip, pages->count - 1) : 0;
    if (first) p->stack->skip -= first;
    for (int i = first; i < pages->count; i++) {
        size_t mark = ga_scope();
        bool there = ga_libtiff.TIFFCurrentDirOffset(file->tiff) == pages->at[i] ||
                     ga_libtiff.TIFFSetSubDirectory(file->tiff, pages->at[i]);
        if (!there || !has_every_page(file, p, pages->count) || !ga_read_tiff_page(file, p)) return false;
        if (!ga_pages_fit(p, pages->count) || !ga_add_page(p)) break;
        ga_scope_end(mark, NULL);
    }
    return true;
}

static void decode(ga_picture *p, const uint8_t *data, size_t size) {
    ga_tiff_file file = {.data = data, .size = size};
    page_list pages = {0};
    if (!ga_tiff_start(&file, "r") || !find_pages(&file, p->stack, &pages) || !read_pages(&file, p, &pages))
        ga_damaged(p, *file.problem ? file.problem : "its pixels cannot be read");
    if (file.tiff) ga_libtiff.TIFFClose(file.tiff);
    free(pages.at);
}

static bool write_pixels(TIFF *tiff, const ga_picture *p) {
    const uint32_t fields[][2] = {
        {TIFFTAG_IMAGEWIDTH, (uint32_t)p->width},
        {TIFFTAG_IMAGELENGTH, (uint32_t)p->height},
        {TIFFTAG_SAMPLESPERPIXEL, (uint32_t)p->channels},
        {TIFFTAG_BITSPERSAMPLE, 8 * (uint32_t)ga_size(p->type)},
        {TIFFTAG_SAMPLEFORMAT, (uint32_t)ga_tiff_sample_format(p->type)},
        {TIFFTAG_PHOTOMETRIC, p->channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
        {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
    };
    bool fine = true;
    for (int i = 0; i < GA_LENGTH(fields); i++)
        fine &= ga_libtiff.TIFFSetField(tiff, fields[i][0], fields[i][1]);
    fine &= ga_libtiff.TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, ga_libtiff.TIFFDefaultStripSize(tiff, 0));
    if (p->channels == 4)
        fine &= ga_libtiff.TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
    for (dim_t y = 0; y < p->height && fine; y++)
        fine = ga_libtiff.TIFFWriteScanline(tiff, ga_picture_row(p, y), (uint32_t)y, 0) == 1;
    return fine && ga_libtiff.TIFFFlush(tiff);
}

static void encode(ga_text *bytes, const ga_picture *p) {
    ga_tiff_file file = {.written = bytes};
    // BigTIFF, if 32-bit offsets might not reach.
    const char *mode = ga_row_bytes(p) * (size_t)p->height > INT32_MAX ? "w8" : "w";
    if (!ga_tiff_start(&file, mode) || !write_pixels(file.tiff, p))
        ga_fail(AF_ERR_RUNTIME, "cannot write %s: %s", p->name, file.problem);
    if (file.tiff) ga_libtiff.TIFFClose(file.tiff);
}

static bool recognises(const uint8_t *data) {
    return !memcmp(data, "II*\0", 4) || !memcmp(data, "MM\0*", 4) || !memcmp(data, "II+\0", 4) ||
           !memcmp(data, "MM\0+", 4);
}

const ga_codec ga_tiff = {"TIFF", recognises, ga_open_libtiff, decode, encode, f32};
