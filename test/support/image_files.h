// What the tests of image files share.
#pragma once

#include "support/files.h"
#include "support/images.h"

class ImageFile : public testing::Test {
  protected:
    std::string file_with(const std::string &bytes, const char *name = "image") {
        write_file(folder.path(name), bytes);
        return folder.path(name);
    }
    Tensor load(const std::string &bytes) {
        Array x;
        EXPECT_OK(af_load_image_native(x.out(), file_with(bytes).c_str()));
        return x ? download(x) : Tensor();
    }
    std::string save(const Tensor &x, const std::string &extension, Form form = Form::packed) {
        EXPECT_OK(af_save_image_native(folder.path("saved." + extension).c_str(), Array(x, form)));
        return read_file(folder.path("saved." + extension));
    }
    testing::AssertionResult refused(const std::string &bytes, af_err code, const char *words = "") {
        return fails(
            code, [&](af_array *out) { return af_load_image(out, file_with(bytes).c_str(), true); }, words);
    }
    Folder folder;
};

// From samples in a file's order: row after row, with each pixel's channels together.
inline Tensor picture(af_dtype type, Dims dims, const std::vector<int> &samples) {
    return paint(type, dims,
                 [&](Dims at) { return samples.at((at[0] * dims[1] + at[1]) * dims[2] + at[2]); });
}
