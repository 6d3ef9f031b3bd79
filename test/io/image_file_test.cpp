// Image files. Those that are read were put together here, byte by byte or with the codecs' own libraries.
#include <cstdio>

#include <gif_lib.h>
#include <jpeglib.h>
#include <png.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "support/gzip.h"
#include "support/image_files.h"

namespace {

using namespace std::string_literals;

TEST_F(ImageFile, LosslessFormatsKeepEverySample) {
    const std::pair<const char *, Types> formats[] = {
        {"png", {u8, u16}}, {"TIF", {u8, u16, f32}}, {"bmp", {u8}}, {"pnm", {u8, u16}}, {"pfm", {f32}}};
    for (const auto &[extension, types] : formats) {
        std::string name = extension;
        sweep_images(types, {{5, 7, 3}, {1, 1}, {9, 2}, {3, 33, name == "pfm" ? 1 : 4}},
                     [&](af_dtype type, Dims dims, Form form) {
                         Tensor x = random_bits(type, dims);
                         EXPECT_SAME(load(save(x, name, form)), x) << name;
                     });
    }
}

TEST_F(ImageFile, JpegKeepsASmoothPictureNearly) {
    for (dim_t channels : {3, 1}) {
        Tensor x = paint(u8, {40, 25, channels}, [](Dims at) { return 2 * at[0] + at[1] + 60 * at[2]; });
        Tensor y = load(save(x, "jpg"));
        ASSERT_EQ(y.dims, x.dims);
        for (dim_t i = 0; i < x.size(); i++) ASSERT_LE(std::abs(y[i] - x[i]), 3);
    }
}

TEST_F(ImageFile, LoadsAsGreyOrAsColour) {
    Array x;
    ASSERT_OK(af_load_image(x.out(), file_with("P3 2 1 255 100 0 0 10 20 30", "wrong.png").c_str(), false));
    EXPECT_SAME(x, Tensor(f32, {1, 2}, {29.89, 18.149}), {2});
    ASSERT_OK(af_load_image(x.out(), file_with("P2 2 1 65535 7 60000").c_str(), true));
    EXPECT_SAME(x, picture(f32, {1, 2, 3}, {7, 7, 7, 60000, 60000, 60000}));
}

TEST_F(ImageFile, SavingScalesByTheTypeAndTheLargestValue) {
    const std::pair<Tensor, std::vector<Value>> cases[] = {{column(f32, {0, 0.5, 1}), {0, 128, 255}},
                                                           {column(f32, {-4, 2.9, 255}), {0, 3, 255}},
                                                           {column(f32, {0, 100, 256}), {0, 100, 255}},
                                                           {column(f32, {0, 100, 1023}), {0, 100, 255}},
                                                           {column(f32, {0, 200, 1024}), {0, 1, 4}},
                                                           {column(f32, {NAN, 514, 1e6}), {0, 2, 255}},
                                                           {column(f32, {0, 100, INFINITY}), {0, 100, 255}},
                                                           {column(u8, {0, 1, 1}), {0, 1, 1}},
                                                           {column(s32, {0, 1, -1}), {0, 1, 0}},
                                                           {column(u16, {0, 128, 129}), {0, 0, 1}},
                                                           {column(b8, {0, 1, 1}), {0, 255, 255}}};
    for (const auto &[values, bytes] : cases) {
        ASSERT_OK(af_save_image(folder.path("a.png").c_str(), Array(values)));
        EXPECT_SAME(load(read_file(folder.path("a.png"))), column(u8, bytes));
        void *file = nullptr;
        Array loaded;
        ASSERT_OK(af_save_image_memory(&file, Array(values), AF_FIF_PNG));
        EXPECT_OK(af_load_image_memory(loaded.out(), file));
        EXPECT_OK(af_delete_image_memory(file));
        EXPECT_SAME(loaded, column(f32, bytes));
    }
}

TEST_F(ImageFile, PnmInAllItsSpellings) {
    const Tensor grey = picture(u8, {2, 3}, {0, 85, 170, 255, 85, 0}),
                 bits = picture(u8, {2, 3}, {0, 255, 0, 255, 255, 0});
    for (const std::string &text :
         {"P2\n3 2\n3\n0 1 2\n3 1 0\n"s, "P2\r\n# a comment\r\n3\t 2\r\n\r\n3 # another\r\n0 1 2\r\n3 1 0"s,
          "P5 3 2 3\n\0\1\2\3\1\0"s, "P5\r\n3 2\r\n3\r\n\0\1\2\3\1\0"s,
          "P7\nWIDTH 3\nHEIGHT 2\nDEPTH 1\nMAXVAL 3\nTUPLTYPE GRAYSCALE\nENDHDR\n\0\1\2\3\1\0"s})
        EXPECT_SAME(load(text), grey) << text;
    for (const std::string &text : {"P1 3 2 101001"s, "P1\n3 2\n1 0 1\n0 0 1\n"s, "P4 3 2\n\xa0\x20"s})
        EXPECT_SAME(load(text), bits) << text;
    EXPECT_SAME(load("P5 1 1 65535\n\1\2"), column(u16, {258}));
    EXPECT_SAME(load("Pf 1 2 1.0\n\x3f\x80\0\0\x40\0\0\0"s), column(f32, {2, 1}));
    EXPECT_TRUE(refused("P2 2 1 3 1 4", AF_ERR_RUNTIME, "above"));
    EXPECT_TRUE(refused("P2 2 1 3 1,0 2,0", AF_ERR_RUNTIME, "whole number"));
}

std::string bitmap(int width, int height, int bits, int packing, const std::string &table,
                   const std::string &rows) {
    std::string file = "BM";
    for (int field :
         {0, 0, 54 + int(table.size()), 40, width, height, 1 | bits << 16, packing, 0, 0, 0, 0, 0})
        for (int shift = 0; shift < 32; shift += 8) file += static_cast<char>(field >> shift);
    return file + table + rows;
}

TEST_F(ImageFile, BmpPalettesRunsAndFields) {
    const std::string blue_red = "\xff\0\0\0\0\0\xff\0"s;
    const Tensor x = picture(u8, {2, 2, 3}, {255, 0, 0, 255, 0, 0, 0, 0, 255, 255, 0, 0});
    EXPECT_SAME(load(bitmap(2, 2, 1, 0, blue_red, "\x40\0\0\0\xc0\0\0\0"s)), x);
    EXPECT_SAME(load(bitmap(2, -2, 4, 0, blue_red, "\x11\0\0\0\x01\0\0\0"s)), x);
    EXPECT_SAME(load(bitmap(2, 2, 8, 1, blue_red, "\1\0\1\1\0\0\2\1\0\1"s)), x);
    EXPECT_SAME(load(bitmap(2, 2, 4, 2, blue_red, "\2\1\0\0\2\x11\0\1"s)), x);
    EXPECT_SAME(load(bitmap(2, 2, 16, 3, "\0\xf8\0\0\xe0\7\0\0\x1f\0\0\0"s, "\x1f\0\0\xf8\0\xf8\0\xf8"s)), x);
    EXPECT_TRUE(refused(bitmap(2, 2, 24, 4, "", std::string(16, 0)), AF_ERR_NOT_SUPPORTED, "compression 4"));
}

std::string png(png_uint_32 format, const std::vector<uint8_t> &samples,
                const std::vector<uint8_t> &palette = {}) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = 2, image.height = 1, image.format = format;
    image.colormap_entries = palette.size() / PNG_IMAGE_SAMPLE_CHANNELS(format);
    std::string bytes(1024, 0);
    png_alloc_size_t size = bytes.size();
    EXPECT_TRUE(png_image_write_to_memory(&image, bytes.data(), &size, 0, samples.data(), 0, palette.data()));
    return bytes.substr(0, size);
}

TEST_F(ImageFile, PngPalettesAndAlpha) {
    EXPECT_SAME(load(png(PNG_FORMAT_RGB_COLORMAP, {1, 0}, {1, 2, 3, 4, 5, 6})),
                picture(u8, {1, 2, 3}, {4, 5, 6, 1, 2, 3}));
    EXPECT_SAME(load(png(PNG_FORMAT_RGB_COLORMAP, {1, 0}, {1, 1, 1, 9, 9, 9})), picture(u8, {1, 2}, {9, 1}));
    EXPECT_SAME(load(png(PNG_FORMAT_RGBA_COLORMAP, {1, 0}, {1, 2, 3, 4, 5, 6, 7, 8})),
                picture(u8, {1, 2, 4}, {5, 6, 7, 8, 1, 2, 3, 4}));
    EXPECT_SAME(load(png(PNG_FORMAT_GA, {10, 20, 30, 40})),
                picture(u8, {1, 2, 4}, {10, 10, 10, 20, 30, 30, 30, 40}));
}

std::string progressive_jpeg(const Tensor &grey) {
    jpeg_error_mgr errors{};
    jpeg_compress_struct jpeg{};
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    unsigned char *bytes = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = grey.dims[0], jpeg.image_height = grey.dims[1];
    jpeg.input_components = 1, jpeg.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    std::vector<unsigned char> samples = grey.bytes();
    for (JSAMPROW row = samples.data(); jpeg.next_scanline < jpeg.image_height; row += jpeg.image_width)
        jpeg_write_scanlines(&jpeg, &row, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    std::string file(bytes, bytes + size);
    free(bytes);
    return file;
}

TEST_F(ImageFile, AJpegMayLackItsLastMarkerButNothingElse) {
    const Tensor x = random_bits(u8, {16, 16});
    for (const std::string &whole : {save(x, "jpg"), progressive_jpeg(x)}) {
        for (size_t lost : {1, 2}) EXPECT_SAME(load(whole.substr(0, whole.size() - lost)), load(whole));
        for (size_t length = 3; length < whole.size() - 3; length++)
            ASSERT_TRUE(refused(whole.substr(0, length), AF_ERR_RUNTIME, "cut off")) << length;
    }
}

struct Frame {
    int left, top, width, height;
    std::vector<GifPixelType> indices; // in the order in which they are stored
    int disposal = DISPOSAL_UNSPECIFIED, transparent = NO_TRANSPARENT_COLOR;
    bool interlaced = false;
};

// Its palette is black, grey, red and blue.
std::string gif(int width, int height, std::vector<Frame> frames) {
    std::string bytes;
    auto write = [](GifFileType *file, const GifByteType *from, int count) {
        static_cast<std::string *>(file->UserData)->append(from, from + count);
        return count;
    };
    GifColorType colours[] = {{0, 0, 0}, {9, 9, 9}, {200, 0, 0}, {0, 0, 100}};
    ColorMapObject palette{4, 2, false, colours};
    GifFileType *file = EGifOpen(&bytes, write, nullptr);
    EGifSetGifVersion(file, true);
    EGifPutScreenDesc(file, width, height, 8, 0, &palette);
    for (Frame &frame : frames) {
        GraphicsControlBlock control{frame.disposal, false, 0, frame.transparent};
        GifByteType block[4];
        EGifPutExtension(file, GRAPHICS_EXT_FUNC_CODE, int(EGifGCBToExtension(&control, block)), block);
        EGifPutImageDesc(file, frame.left, frame.top, frame.width, frame.height, frame.interlaced, nullptr);
        EGifPutLine(file, frame.indices.data(), int(frame.indices.size()));
    }
    EGifCloseFile(file, nullptr);
    return bytes;
}

TEST_F(ImageFile, GifPalettesTransparencyAndInterlacing) {
    EXPECT_SAME(load(gif(2, 1, {{0, 0, 2, 1, {2, 3}}})), picture(u8, {1, 2, 3}, {200, 0, 0, 0, 0, 100}));
    EXPECT_SAME(load(gif(2, 1, {{0, 0, 2, 1, {2, 3}, 0, 3}})),
                picture(u8, {1, 2, 4}, {200, 0, 0, 255, 0, 0, 100, 0}));
    EXPECT_SAME(load(gif(2, 1, {{1, 0, 1, 1, {2}}})), picture(u8, {1, 2, 4}, {0, 0, 0, 0, 200, 0, 0, 255}));
    // Its rows are stored as 0, 4, 2, 1, 3.
    EXPECT_SAME(load(gif(1, 5, {{0, 0, 1, 5, {0, 1, 0, 1, 0}, 0, -1, true}})), column(u8, {0, 9, 0, 0, 9}));

    std::string whole = gif(2, 1, {{0, 0, 2, 1, {2, 3}}});
    for (size_t length = 6; length < whole.size() - 2; length++)
        EXPECT_TRUE(refused(whole.substr(0, length), AF_ERR_RUNTIME, "cut off")) << length;
    EXPECT_TRUE(refused(gif(65535, 65535, {{0, 0, 1, 1, {2}}}), AF_ERR_SIZE, "limit"));
}

TEST_F(ImageFile, GifFramesAreDrawnOverEachOther) {
    std::string path = file_with(gif(3, 1,
                                     {{0, 0, 3, 1, {1, 1, 1}},
                                      {0, 0, 2, 1, {0, 2}, DISPOSE_PREVIOUS, 2},
                                      {2, 0, 1, 1, {0}, DISPOSE_BACKGROUND},
                                      {1, 0, 2, 1, {0, 1}}}));
    Array x;
    ASSERT_OK(afx_load_image_stack(x.out(), path.c_str()));
    EXPECT_SAME(x, Tensor(u8, {1, 3, 1, 4}, {9, 9, 9, 0, 9, 9, 9, 9, 0, 9, 0, 9}));
    ASSERT_OK(afx_load_image_page(x.out(), path.c_str(), 2));
    EXPECT_SAME(x, Tensor(u8, {1, 3}, {9, 9, 0}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "is 3", afx_load_image_page(out, path.c_str(), 4));
    EXPECT_SAME(load(read_file(path)), Tensor(u8, {1, 3}, {9, 9, 9}));
    ASSERT_OK(afx_load_image_page(
        x.out(), file_with(gif(2, 1, {{0, 0, 2, 1, {1, 1}, DISPOSE_BACKGROUND}, {0, 0, 1, 1, {2}}})).c_str(),
        1));
    EXPECT_SAME(x, picture(u8, {1, 2, 4}, {200, 0, 0, 255, 0, 0, 0, 0}));
}

// One row of two pixels, without loss.
std::string webp(const std::vector<uint8_t> &samples) {
    uint8_t *bytes = nullptr;
    auto *encode = samples.size() == 8 ? WebPEncodeLosslessRGBA : WebPEncodeLosslessRGB;
    size_t size = encode(samples.data(), 2, 1, int(samples.size()), &bytes);
    std::string file(bytes, bytes + size);
    WebPFree(bytes);
    return file;
}

TEST_F(ImageFile, WebpStillAndAnimated) {
    const std::string stills[] = {webp({1, 2, 3, 4, 5, 6}), webp({7, 8, 9, 10, 11, 12})};
    EXPECT_SAME(load(stills[0]), picture(u8, {1, 2, 3}, {1, 2, 3, 4, 5, 6}));
    EXPECT_SAME(load(webp({1, 2, 3, 4, 5, 6, 7, 8})), picture(u8, {1, 2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}));
    for (size_t length = 12; length < stills[0].size(); length++)
        EXPECT_TRUE(refused(stills[0].substr(0, length), AF_ERR_RUNTIME, "damaged")) << length;

    WebPMux *mux = WebPMuxNew();
    for (const std::string &still : stills) {
        WebPMuxFrameInfo frame{};
        frame.bitstream = {reinterpret_cast<const uint8_t *>(still.data()), still.size()};
        frame.id = WEBP_CHUNK_ANMF;
        EXPECT_EQ(WebPMuxPushFrame(mux, &frame, 0), WEBP_MUX_OK);
    }
    const WebPMuxAnimParams forever{};
    WebPData file{};
    WebPMuxSetAnimationParams(mux, &forever);
    EXPECT_EQ(WebPMuxAssemble(mux, &file), WEBP_MUX_OK);
    Array x;
    EXPECT_OK(afx_load_image_stack(x.out(), file_with({file.bytes, file.bytes + file.size}).c_str()));
    WebPDataClear(&file);
    WebPMuxDelete(mux);
    EXPECT_SAME(x, Tensor(u8, {1, 2, 3, 2}, {1, 4, 2, 5, 3, 6, 7, 10, 8, 11, 9, 12}));
}

TEST_F(ImageFile, AFormatWithoutPagesIsAStackOfOne) {
    Array x;
    std::string path = file_with(gzipped("P2 2 1 255 7 9"));
    ASSERT_OK(afx_load_image_stack(x.out(), path.c_str()));
    EXPECT_SAME(x, Tensor(u8, {1, 2}, {7, 9}));
    ASSERT_OK(afx_load_image_page(x.out(), path.c_str(), 0));
    EXPECT_SAME(x, Tensor(u8, {1, 2}, {7, 9}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "is 0", afx_load_image_page(out, path.c_str(), 1));
    EXPECT_ERROR(AF_ERR_ARG, afx_load_image_stack(out, nullptr));
}

TEST_F(ImageFile, PassesThroughMemory) {
    const Tensor x = random_integers(f32, {5, 7, 3}, 1, 0, 255);
    void *saved = nullptr, *copy = nullptr;
    const void *data = nullptr;
    size_t bytes = 0;
    ASSERT_OK(af_save_image_memory(&saved, Array(x), AF_FIF_PNG));
    ASSERT_OK(afx_get_image_memory(&data, &bytes, saved));
    ASSERT_OK(afx_create_image_memory(&copy, data, bytes));
    EXPECT_OK(af_delete_image_memory(saved));
    Array y;
    EXPECT_OK(af_load_image_memory(y.out(), copy));
    EXPECT_SAME(y, x);
    EXPECT_OK(af_delete_image_memory(copy));
    EXPECT_ERROR(AF_ERR_ARG, af_load_image_memory(out, copy));
    EXPECT_EQ(af_delete_image_memory(copy), AF_ERR_ARG);
}

TEST_F(ImageFile, RefusesADamagedFileInSilence) {
    const Tensor x = random_bits(u8, {24, 24, 3});
    testing::internal::CaptureStderr();
    for (const char *extension : {"png", "jpg", "tif", "bmp", "ppm"}) {
        std::string whole = save(x, extension);
        for (size_t length = 8; length < whole.size() * 3 / 4; length += 97)
            EXPECT_TRUE(refused(whole.substr(0, length), AF_ERR_RUNTIME, "damaged")) << extension << length;
    }
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    EXPECT_TRUE(refused("", AF_ERR_RUNTIME, "empty"));
    EXPECT_TRUE(refused("8BPS", AF_ERR_NOT_SUPPORTED, "is not a PNG"));
    EXPECT_TRUE(refused("P5 30000 30000 255\n", AF_ERR_SIZE, "limit"));
    EXPECT_TRUE(refused(bitmap(1 << 30, 1 << 30, 24, 0, "", ""), AF_ERR_SIZE, "limit"));
    EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "absent.png",
                        af_load_image(out, folder.path("absent.png").c_str(), true));
}

TEST_F(ImageFile, AFailedSaveLeavesTheOldFile) {
    std::string path = file_with("old", "a.jpg");
    EXPECT_EQ(af_save_image_native(path.c_str(), Array(Tensor(u16, {2, 2}))), AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(af_save_image_native(path.c_str(), Array(Tensor(u8, {1, 70000}))), AF_ERR_RUNTIME);
    EXPECT_EQ(af_save_image(path.c_str(), Array(Tensor(u8, {2, 2, 2}))), AF_ERR_SIZE);
    EXPECT_EQ(af_save_image(folder.path("a.gif").c_str(), Array(Tensor(u8, {2, 2}))), AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(read_file(path), "old");
    EXPECT_EQ(folder.files(), 1);
}

} // namespace
