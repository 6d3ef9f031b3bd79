// Reads GIF, through giflib. A frame is the whole canvas as a viewer would show it.
#include <gif_lib.h>
#include <string.h>

#include "core/loader.h"
#include "io/codecs/codec.h"

// clang-format off
#define SYMBOLS(X)                                                                                           \
    X(DGifOpen) X(DGifCloseFile) X(DGifGetRecordType) X(DGifGetImageHeader) X(DGifGetLine)                   \
    X(DGifGetExtension) X(DGifGetExtensionNext) X(DGifExtensionToGCB) X(GifErrorString)
// clang-format on
static struct { SYMBOLS(GA_SYMBOL_FIELD) } lib;
static ga_library library = {GA_LIBRARY("libgif.so.7", lib, SYMBOLS), .remedy = "install giflib 5.2"};

enum { RGBA = 4, OPAQUE = 255 };

typedef struct {
    ga_picture *picture;
    const uint8_t *at, *end;
    GifFileType *gif;
    GraphicsControlBlock control; // for the next frame
    uint8_t *before;              // the canvas, if a frame asks to have it restored
} session;

static const GraphicsControlBlock no_control = {.TransparentColor = NO_TRANSPARENT_COLOR};

static int on_read(GifFileType *gif, GifByteType *to, int bytes) {
    session *s = gif->UserData;
    bytes = (int)ga_min(bytes, s->end - s->at);
    memcpy(to, s->at, (size_t)bytes);
    s->at += bytes;
    return bytes;
}

static bool failed(const session *s, int error) {
    if (error == D_GIF_ERR_NOT_ENOUGH_MEM) return ga_fail(AF_ERR_NO_MEM, "giflib is out of memory");
    const char *why = s->at == s->end ? "it is cut off" : lib.GifErrorString(error);
    return ga_damaged(s->picture, why ? why : "it cannot be read");
}

static bool went_well(const session *s, int status) { return status == GIF_OK || failed(s, s->gif->Error); }

static void read_extension(session *s) {
    int kind;
    GifByteType *block; // its length, and then its bytes
    if (!went_well(s, lib.DGifGetExtension(s->gif, &kind, &block))) return;
    if (block && kind == GRAPHICS_EXT_FUNC_CODE) lib.DGifExtensionToGCB(block[0], block + 1, &s->control);
    while (block && went_well(s, lib.DGifGetExtensionNext(s->gif, &block))) continue;
}

static size_t canvas_bytes(const ga_picture *p) { return ga_row_bytes(p) * (size_t)p->height; }

// Some programs write too small a screen, so the first frame may enlarge it.
static bool start_canvas(session *s) {
    enum { MOST_PIXELS_PER_BYTE = 4096 }; // a code stands for fewer, and the longest take over a byte
    const GifImageDesc *frame = &s->gif->Image;
    ga_picture *p = s->picture;
    if (!ga_picture_new(p, ga_max(s->gif->SWidth, frame->Left + frame->Width),
                        ga_max(s->gif->SHeight, frame->Top + frame->Height), RGBA, u8))
        return false;
    if ((dim_t)frame->Width * frame->Height / MOST_PIXELS_PER_BYTE > s->end - s->at)
        return ga_damaged(p, "it is cut off");
    memset(p->pixels, 0, canvas_bytes(p));
    return true;
}

// A transparent pixel leaves what shows there. Where nothing does, it lends its colour, as one of a PNG
// would.
static void draw_row(session *s, const ColorMapObject *map, const GifPixelType *indices, dim_t y) {
    const GifImageDesc *frame = &s->gif->Image;
    const ga_picture *p = s->picture;
    for (dim_t x = 0; y < p->height && x < ga_min(frame->Width, p->width - frame->Left); x++) {
        uint8_t *pixel = ga_picture_row(p, y) + RGBA * (frame->Left + x);
        bool clear = indices[x] == s->control.TransparentColor;
        if (clear && pixel[3]) continue;
        GifColorType colour = indices[x] < map->ColorCount ? map->Colors[indices[x]] : (GifColorType){0};
        memcpy(pixel, (uint8_t[]){colour.Red, colour.Green, colour.Blue, clear ? 0 : OPAQUE}, RGBA);
    }
}

static bool draw_frame(session *s) {
    // The first row and the step of each pass: one for a plain frame, and four for an interlaced one.
    static const int passes[][2] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}};
    const GifImageDesc *frame = &s->gif->Image;
    const ColorMapObject *map = frame->ColorMap ? frame->ColorMap : s->gif->SColorMap;
    if (!map) return ga_damaged(s->picture, "it has no palette");
    if (!ga_picture_fits(s->picture, frame->Width, frame->Height)) return false;
    size_t mark = ga_scope();
    GifPixelType *indices = ga_scratch((size_t)frame->Width);
    for (int pass = frame->Interlace; pass < (frame->Interlace ? GA_LENGTH(passes) : 1); pass++)
        for (int y = passes[pass][0]; y < frame->Height && !ga_failed(); y += passes[pass][1])
            if (went_well(s, lib.DGifGetLine(s->gif, indices, frame->Width)))
                draw_row(s, map, indices, frame->Top + y);
    ga_scope_end(mark, NULL);
    return !ga_failed();
}

static void note_channels(ga_picture *p) {
    p->grey = p->opaque = true;
    for (const uint8_t *pixel = p->pixels, *end = pixel + canvas_bytes(p); pixel < end; pixel += RGBA) {
        p->grey &= pixel[0] == pixel[1] && pixel[0] == pixel[2];
        p->opaque &= pixel[3] == OPAQUE;
    }
}

static void dispose_of_frame(session *s) {
    const GifImageDesc *frame = &s->gif->Image;
    const ga_picture *p = s->picture;
    dim_t width = ga_min(frame->Width, p->width - frame->Left);
    if (s->control.DisposalMode == DISPOSE_PREVIOUS) memcpy(p->pixels, s->before, canvas_bytes(p));
    if (s->control.DisposalMode == DISPOSE_BACKGROUND && width > 0)
        for (dim_t y = frame->Top; y < ga_min(frame->Top + frame->Height, p->height); y++)
            memset(ga_picture_row(p, y) + RGBA * frame->Left, 0, (size_t)(RGBA * width));
    s->control = no_control;
}

// False if no more are wanted.
static bool read_frame(session *s) {
    ga_picture *p = s->picture;
    if (!went_well(s, lib.DGifGetImageHeader(s->gif)) || (!p->pixels && !start_canvas(s))) return false;
    if (p->stack && s->control.DisposalMode == DISPOSE_PREVIOUS) {
        if (!s->before && !(s->before = ga_scratch(canvas_bytes(p)))) return false;
        memcpy(s->before, p->pixels, canvas_bytes(p));
    }
    if (!draw_frame(s)) return false;
    note_channels(p);
    if (!ga_add_page(p)) return false;
    dispose_of_frame(s);
    return true;
}

static void decode(ga_picture *p, const uint8_t *data, size_t size) {
    session s = {.picture = p, .at = data, .end = data + size, .control = no_control};
    int error = 0;
    s.gif = lib.DGifOpen(&s, on_read, &error);
    if (!s.gif) {
        failed(&s, error);
        return;
    }
    for (GifRecordType record; !ga_failed() && went_well(&s, lib.DGifGetRecordType(s.gif, &record));) {
        if (record == EXTENSION_RECORD_TYPE)
            read_extension(&s);
        else if (record != IMAGE_DESC_RECORD_TYPE || !read_frame(&s))
            break;
    }
    if (!p->pixels) ga_damaged(p, "it has no image");
    lib.DGifCloseFile(s.gif, &error);
}

static bool recognises(const uint8_t *data) {
    return !memcmp(data, "GIF87a", 6) || !memcmp(data, "GIF89a", 6);
}
static bool open_library(void) { return ga_library_open_plain(&library); }

const ga_codec ga_gif = {"GIF", recognises, open_library, decode, NULL, u8};
