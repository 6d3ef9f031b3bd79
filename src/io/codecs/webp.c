// Reads WebP, through libwebp. Its decoder of animations takes a still image as one frame.
#include <string.h>
#include <webp/demux.h>

#include "core/loader.h"
#include "io/codecs/codec.h"

// The first is in libwebp itself, which this library brings in.
// clang-format off
#define SYMBOLS(X)                                                                                           \
    X(WebPGetFeaturesInternal) X(WebPAnimDecoderNewInternal) X(WebPAnimDecoderGetInfo)                       \
    X(WebPAnimDecoderGetNext) X(WebPAnimDecoderDelete)
// clang-format on
static struct { SYMBOLS(GA_SYMBOL_FIELD) } lib;
static ga_library library = {GA_LIBRARY("libwebpdemux.so.2", lib, SYMBOLS),
                             .remedy = "install libwebp, with libwebpdemux"};

static void read_frames(WebPAnimDecoder *decoder, ga_picture *p) {
    WebPAnimInfo info;
    if (!lib.WebPAnimDecoderGetInfo(decoder, &info) || !info.frame_count) {
        ga_damaged(p, "it has no image");
        return;
    }
    if (!ga_picture_new(p, info.canvas_width, info.canvas_height, 4, u8) ||
        !ga_pages_fit(p, info.frame_count))
        return;
    for (uint32_t frame = 0; frame < info.frame_count; frame++) {
        uint8_t *canvas;
        int time;
        if (lib.WebPAnimDecoderGetNext(decoder, &canvas, &time))
            memcpy(p->pixels, canvas, ga_row_bytes(p) * (size_t)p->height);
        else
            ga_damaged(p, "its pixels cannot be read");
        if (!ga_add_page(p)) return;
    }
}

static void decode(ga_picture *p, const uint8_t *data, size_t size) {
    WebPBitstreamFeatures features;
    if (lib.WebPGetFeaturesInternal(data, size, &features, WEBP_DECODER_ABI_VERSION) != VP8_STATUS_OK)
        ga_damaged(p, "its header cannot be read");
    if (ga_failed() || !ga_picture_fits(p, features.width, features.height)) return;
    p->opaque = !features.has_alpha;
    // With no options it gives RGBA, and starts no threads.
    WebPAnimDecoder *decoder =
        lib.WebPAnimDecoderNewInternal(&(WebPData){data, size}, NULL, WEBP_DEMUX_ABI_VERSION);
    if (decoder)
        read_frames(decoder, p);
    else
        ga_damaged(p, "it is cut off, or its parts do not fit together");
    lib.WebPAnimDecoderDelete(decoder);
}

static bool recognises(const uint8_t *data) {
    return !memcmp(data, "RIFF", 4) && !memcmp(data + 8, "WEBP", 4);
}
static bool open_library(void) { return ga_library_open_plain(&library); }

const ga_codec ga_webp = {"WebP", recognises, open_library, decode, NULL, u8};
