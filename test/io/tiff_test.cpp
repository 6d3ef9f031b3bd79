// The kinds of TIFF file that scanners, microscopes, cameras and maps come in, written here with libtiff.
#include <map>

#include <tiffio.h>

#include "support/image_files.h"

namespace {

using namespace std::string_literals;

template <class T> std::string bytes_of(const std::vector<T> &samples) {
    return {reinterpret_cast<const char *>(samples.data()), samples.size() * sizeof(T)};
}

// Samples from the highest bit on.
std::string packed(int bits, const std::vector<int> &samples) {
    std::string row((samples.size() * bits + 7) / 8, 0);
    for (size_t i = 0; i < samples.size() * bits; i++)
        row[i / 8] = char(row[i / 8] | (samples[i / bits] >> (bits - 1 - i % bits) & 1) << (7 - i % 8));
    return row;
}

struct Page {
    Dims dims; // rows, columns and samples
    int bits, photometric;
    std::vector<std::string> pieces; // strips or tiles; an empty one is not written
    std::map<int, int> fields = {};
    std::vector<uint16_t> extras = {}, palette = {}; // all the reds, then the greens and the blues
    std::function<void(TIFF *)> more = nullptr;
    bool raw = false; // the pieces are compressed already
};

class Tiff : public ImageFile {
  protected:
    std::string file_of(std::vector<Page> pages, const char *mode = "w") {
        TIFF *tiff = TIFFOpen(path.c_str(), mode);
        for (Page &page : pages) {
            page.fields.insert({{TIFFTAG_IMAGELENGTH, page.dims[0]},
                                {TIFFTAG_IMAGEWIDTH, page.dims[1]},
                                {TIFFTAG_SAMPLESPERPIXEL, page.dims[2]},
                                {TIFFTAG_BITSPERSAMPLE, page.bits},
                                {TIFFTAG_PHOTOMETRIC, page.photometric},
                                {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG}});
            for (auto [tag, value] : page.fields) EXPECT_TRUE(TIFFSetField(tiff, tag, value)) << tag;
            if (!page.extras.empty())
                TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, int(page.extras.size()), page.extras.data());
            uint16_t *red = page.palette.data();
            if (size_t n = page.palette.size() / 3)
                TIFFSetField(tiff, TIFFTAG_COLORMAP, red, red + n, red + 2 * n);
            if (page.more) page.more(tiff);
            auto *write = TIFFIsTiled(tiff) ? TIFFWriteEncodedTile
                          : page.raw        ? TIFFWriteRawStrip
                                            : TIFFWriteEncodedStrip;
            for (size_t i = 0; i < page.pieces.size(); i++)
                EXPECT_TRUE(page.pieces[i].empty() ||
                            write(tiff, i, page.pieces[i].data(), tmsize_t(page.pieces[i].size())) > 0);
            TIFFWriteDirectory(tiff);
        }
        TIFFClose(tiff);
        return read_file(path);
    }
    Tensor load_page(const Page &page) { return load(file_of({page})); }

    std::string first_strip(const std::string &file) {
        TIFF *tiff = TIFFOpen(file_with(file).c_str(), "r");
        std::string strip = file.substr(TIFFGetStrileOffset(tiff, 0), TIFFGetStrileByteCount(tiff, 0));
        TIFFClose(tiff);
        return strip;
    }

    std::string path = folder.path("made.tif");
};

constexpr int grey = PHOTOMETRIC_MINISBLACK, inverted = PHOTOMETRIC_MINISWHITE;
constexpr int alpha = EXTRASAMPLE_UNASSALPHA, premultiplied = EXTRASAMPLE_ASSOCALPHA;
const std::map<int, int> floats = {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP}},
                         with_sign = {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT}},
                         thumbnail = {{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}},
                         tiles = {{TIFFTAG_TILEWIDTH, 16}, {TIFFTAG_TILELENGTH, 16}};

TEST_F(Tiff, InTilesAndPlanes) {
    const Tensor x = random_bits(u16, {20, 35, 3});
    TIFF *tiff = TIFFOpen(folder.path("tiles").c_str(), "wb");
    const std::pair<int, int> fields[] = {{TIFFTAG_IMAGELENGTH, 20},
                                          {TIFFTAG_IMAGEWIDTH, 35},
                                          {TIFFTAG_TILELENGTH, 16},
                                          {TIFFTAG_TILEWIDTH, 16},
                                          {TIFFTAG_BITSPERSAMPLE, 16},
                                          {TIFFTAG_SAMPLESPERPIXEL, 3},
                                          {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                          {TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE},
                                          {TIFFTAG_COMPRESSION, COMPRESSION_LZW}};
    for (auto [tag, value] : fields) TIFFSetField(tiff, tag, value);
    for (dim_t n = 0; n < 18; n++) {
        uint16_t tile[256];
        for (dim_t i = 0; i < 256; i++)
            tile[i] = static_cast<uint16_t>(
                pixel_or_zero(x, {n / 3 % 2 * 16 + i / 16, n % 3 * 16 + i % 16, n / 6, 0}));
        ASSERT_GT(TIFFWriteEncodedTile(tiff, n, tile, sizeof tile), 0);
    }
    TIFFClose(tiff);
    EXPECT_SAME(load(read_file(folder.path("tiles"))), x);
}

TEST_F(Tiff, UntypedSamplesAreUnsigned) {
    EXPECT_SAME(
        load_page({1, 16, grey, {bytes_of<uint16_t>({3484})}, {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_VOID}}}),
        column(u16, {3484}));
}

TEST_F(Tiff, PackedSamplesKeepTheirCountsAboveEightBits) {
    for (int bits : {10, 12, 14}) {
        int most = (1 << bits) - 1;
        const Page page{{2, 3}, bits, grey, {packed(bits, {most, 1, 513}) + packed(bits, {0, 77, most - 1})}};
        for (const char *mode : {"wl", "wb"})
            EXPECT_SAME(load(file_of({page}, mode)), picture(u16, {2, 3}, {most, 1, 513, 0, 77, most - 1}))
                << bits;
    }
    EXPECT_SAME(load_page({{1, 2}, 12, grey, {packed(12, {-5, 2047})}, with_sign}),
                picture(s16, {1, 2}, {-5, 2047}));
    EXPECT_SAME(load_page({{1, 3}, 2, grey, {packed(2, {0, 1, 3})}}), picture(u8, {1, 3}, {0, 85, 255}));
    EXPECT_TRUE(refused(file_of({{1, 24, grey, {"abc"}}}), AF_ERR_NOT_SUPPORTED, "24 bits"));
}

TEST_F(Tiff, WhiteMayBeZeroInEveryType) {
    EXPECT_SAME(load_page({{1, 2}, 1, inverted, {packed(1, {0, 1})}}), picture(u8, {1, 2}, {255, 0}));
    EXPECT_SAME(load_page({1, 12, inverted, {packed(12, {95})}}), column(u16, {4000}));
    EXPECT_SAME(load_page({2, 16, inverted, {bytes_of<int16_t>({-32768, 5})}, with_sign}),
                column(s16, {32767, -6}));
    EXPECT_SAME(load_page({2, 32, inverted, {bytes_of<float>({0, 0.75})}, floats}), column(f32, {1, 0.25}));
    EXPECT_SAME(load_page({1, 16, inverted, {bytes_of<uint16_t>({0x3a00})}, floats}), column(f32, {0.25}));
    EXPECT_SAME(load_page({{1, 1, 2}, 8, inverted, {"\5\7"}, {}, {alpha}}),
                picture(u8, {1, 1, 4}, {250, 250, 250, 7}));
}

TEST_F(Tiff, LabKeepsGreysNeutral) {
    const int lab = PHOTOMETRIC_CIELAB;
    EXPECT_SAME(load_page({{1, 1, 3}, 8, lab, {packed(8, {255, 0, 0})}}),
                picture(u8, {1, 1, 3}, {255, 255, 255}));
    EXPECT_SAME(load_page({{1, 1, 3}, 8, lab, {packed(8, {128, 0, 0})}}),
                picture(u8, {1, 1, 3}, {119, 119, 119}));
    EXPECT_SAME(load_page({{1, 1, 3}, 8, lab, {packed(8, {128, -20, 30})}}),
                picture(u8, {1, 1, 3}, {98, 128, 66}));
    EXPECT_SAME(load_page({{1, 1, 3}, 16, lab, {bytes_of<uint16_t>({65535, 0, 0})}}),
                picture(u16, {1, 1, 3}, {65535, 65535, 65535}));
}

TEST_F(Tiff, Palettes) {
    auto palette = [](int bits, int index, int red, int green, int blue) {
        std::vector<uint16_t> map(3 << bits);
        map[index] = red, map[(1 << bits) + index] = green, map[(2 << bits) + index] = blue;
        return map;
    };
    const int kind = PHOTOMETRIC_PALETTE;
    EXPECT_SAME(
        load_page({1, 16, kind, {bytes_of<uint16_t>({40000})}, {}, {}, palette(16, 40000, 1, 300, 65535)}),
        picture(u16, {1, 1, 3}, {1, 300, 65535}));
    EXPECT_SAME(load_page({{1, 1, 2}, 8, kind, {"\3\x80"}, {}, {alpha}, palette(8, 3, 257, 514, 65535)}),
                picture(u8, {1, 1, 4}, {1, 2, 255, 128}));
    EXPECT_SAME(load_page({{1, 1, 2}, 4, kind, {packed(4, {3, 5})}, {}, {alpha}, palette(4, 3, 10, 20, 30)}),
                picture(u8, {1, 1, 4}, {10, 20, 30, 85}));
    EXPECT_SAME(load_page({1, 8, kind, {"\3"}, {}, {}, palette(8, 3, 514, 514, 514)}), column(u8, {2}));
}

TEST_F(Tiff, InksBecomeRgb) {
    const int inks = PHOTOMETRIC_SEPARATED;
    EXPECT_SAME(load_page({{1, 1, 4}, 16, inks, {bytes_of<uint16_t>({0, 65535, 535, 13107})}}),
                picture(u16, {1, 1, 3}, {52428, 0, 52000}));
    EXPECT_SAME(load_page({{1, 1, 5}, 8, inks, {"\0\xff\5\0\x09"s}, {}, {alpha}}),
                picture(u8, {1, 1, 4}, {255, 0, 250, 9}));
}

TEST_F(Tiff, ExtraSamplesAreKeptAndPremultipliedColoursDivided) {
    EXPECT_SAME(
        load_page({{1, 2, 4}, 8, PHOTOMETRIC_RGB, {"\x0a\x14\x33\x33\0\0\0\0"s}, {}, {premultiplied}}),
        picture(u8, {1, 2, 4}, {50, 100, 255, 51, 0, 0, 0, 0}));
    EXPECT_SAME(load_page({{1, 1, 2}, 32, grey, {bytes_of<float>({0.25, 0.5})}, floats, {premultiplied}}),
                Tensor(f32, {1, 1, 4}, {0.5, 0.5, 0.5, 0.5}));
    EXPECT_SAME(
        load_page(
            {{1, 1, 6}, 16, grey, {bytes_of<int16_t>({1, -2, 3, 4, 5, -6})}, with_sign, {0, 0, 0, 0, 0}}),
        picture(s16, {1, 1, 6}, {1, -2, 3, 4, 5, -6}));
}

TEST_F(Tiff, IsTurnedUpright) {
    const std::vector<int> upright[] = {{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                                        {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                                        {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
    for (int i = 0; i < 8; i++)
        EXPECT_SAME(load_page({{2, 3}, 8, grey, {"\1\2\3\4\5\6"}, {{TIFFTAG_ORIENTATION, i + 1}}}),
                    picture(u8, i < 4 ? Dims(2, 3) : Dims(3, 2), upright[i]))
            << i + 1;
}

TEST_F(Tiff, SmallTilesAndEmptyOnes) {
    Page page{{16, 20}, 8, grey, {std::string(256, 7), std::string(256, 8)}, tiles};
    auto halves = [](int left, int right) {
        return paint(u8, {16, 20}, [=](Dims at) { return at[1] < 16 ? left : right; });
    };
    EXPECT_SAME(load_page(page), halves(7, 8));
    page.pieces[0].clear();
    EXPECT_SAME(load_page(page), halves(0, 8));
    page.more = [](TIFF *tiff) {
        static char name[] = "GDALNoDataValue";
        static const TIFFFieldInfo field{TIFFTAG_GDAL_NODATA, -1, -1, TIFF_ASCII, FIELD_CUSTOM, 1, 0, name};
        TIFFMergeFieldInfo(tiff, &field, 1);
        TIFFSetField(tiff, TIFFTAG_GDAL_NODATA, "99");
    };
    EXPECT_SAME(load_page(page), halves(99, 8));
}

TEST_F(Tiff, RefusesAVolume) {
    Page page{{16, 16}, 8, grey, {std::string(512, 7)}, tiles};
    page.fields.insert({{TIFFTAG_TILEDEPTH, 2}, {TIFFTAG_IMAGEDEPTH, 2}});
    EXPECT_TRUE(refused(file_of({page}), AF_ERR_NOT_SUPPORTED, "volume"));
}

TEST_F(Tiff, RefusesAStripThatEndsEarly) {
    const std::string noise = bytes_of(random_bits(u8, {32 * 32}).bytes());
    for (int compression : {COMPRESSION_JPEG, COMPRESSION_CCITTFAX4, COMPRESSION_CCITTFAX3, COMPRESSION_LZW,
                            COMPRESSION_PACKBITS}) {
        int bits = compression == COMPRESSION_CCITTFAX4 || compression == COMPRESSION_CCITTFAX3 ? 1 : 8;
        Page page{{32, 32}, bits, grey, {noise.substr(0, 128 * bits)}, {{TIFFTAG_COMPRESSION, compression}}};
        if (compression == COMPRESSION_JPEG)
            page.more = [](TIFF *tiff) { TIFFSetField(tiff, TIFFTAG_JPEGTABLESMODE, 0); };
        std::string whole = file_of({page}), strip = first_strip(whole);
        page.raw = true;
        page.pieces = {strip};
        EXPECT_SAME(load_page(page), load(whole));
        for (size_t length = 1; length < strip.size() - 8; length += bits) {
            page.pieces = {strip.substr(0, length)};
            ASSERT_TRUE(refused(file_of({page}), AF_ERR_RUNTIME, "damaged")) << compression << ", " << length;
        }
    }
}

TEST_F(Tiff, ThumbnailsAreNotTheImage) {
    Page small{1, 8, grey, {"\1"}, thumbnail}, full{2, 8, grey, {"\2\3"}};
    EXPECT_SAME(load(file_of({small, full})), column(u8, {2, 3}));
    EXPECT_SAME(load_page(small), column(u8, {1}));
    small.more = [](TIFF *tiff) {
        uint64_t child = 0;
        TIFFSetField(tiff, TIFFTAG_SUBIFD, 1, &child);
    };
    EXPECT_SAME(load(file_of({small, full})), column(u8, {2, 3}));
}

TEST_F(Tiff, StacksAndSinglePages) {
    const Page first{2, 8, grey, {"\1\2"}}, second{2, 8, grey, {"\3\4"}}, longer{3, 8, grey, {"\5\6\7"}};
    Array x;
    std::string whole = file_of({first, {1, 8, grey, {"\1"}, thumbnail}, second});
    ASSERT_OK(afx_load_image_stack(x.out(), path.c_str()));
    EXPECT_SAME(x, Tensor(u8, {2, 1, 1, 2}, {1, 2, 3, 4}));
    EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "damaged",
                        afx_load_image_stack(out, file_with(whole.substr(0, whole.size() - 60)).c_str()));

    file_of({first, second, longer});
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "page 2 of", afx_load_image_stack(out, path.c_str()));
    ASSERT_OK(afx_load_image_page(x.out(), path.c_str(), 2));
    EXPECT_SAME(x, column(u8, {5, 6, 7}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "is 2", afx_load_image_page(out, path.c_str(), 9));
    file_of({first, {2, 8, grey, {"\1\2"}, with_sign}});
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "s8", afx_load_image_stack(out, path.c_str()));

    Page unlisted = first;
    unlisted.more = [](TIFF *tiff) {
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.54\nimages=900\n");
    };
    EXPECT_SAME(load_page(unlisted), column(u8, {1, 2}));
    EXPECT_ERROR_SAYING(AF_ERR_NOT_SUPPORTED, "900 images", afx_load_image_stack(out, path.c_str()));
}

} // namespace
