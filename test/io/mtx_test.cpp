// afx_read_mtx and afx_write_mtx.
#include <cfenv>
#include <map>
#include <random>

#include "support/files.h"
#include "support/gzip.h"
#include "support/harness.h"

namespace {

const std::string general = "%%MatrixMarket matrix coordinate real general\n";
const std::string small = general + "% a comment\n2 3 3\n1 1 1.5\n2 1 -2e1\n2 3 4\n";

std::string banner(const std::string &kind) { return "%%MatrixMarket matrix " + kind + "\n"; }

class Mtx : public testing::Test {
  protected:
    af_err read(af_array *out, const std::string &text, af_dtype type = f32) const {
        write_file(path, text);
        return afx_read_mtx(out, path.c_str(), type);
    }

    // Values, row starts and columns.
    Tensors parts(const std::string &text, af_dtype type, Dims &dims) const {
        Array x, values, starts, columns;
        af_storage storage = AF_STORAGE_DENSE;
        EXPECT_OK(read(x.out(), text, type));
        EXPECT_OK(af_sparse_get_info(values.out(), starts.out(), columns.out(), &storage, x));
        EXPECT_EQ(storage, AF_STORAGE_CSR);
        dims = x.dims();
        return {download(values), download(starts), download(columns)};
    }

    void expect_sparse(const std::string &text, const Tensor &expected) const {
        SCOPED_TRACE(text.substr(0, 300));
        Dims dims;
        Tensors csr = parts(text, expected.type, dims);
        Tensor dense(csr[0].type, dims);
        for (dim_t row = 0; row < dims[0]; row++) {
            dim_t previous = -1;
            for (auto i = dim_t(csr[1][row].real()); i < csr[1][row + 1].real(); i++) {
                auto column = dim_t(csr[2][i].real());
                EXPECT_GT(column, std::exchange(previous, column));
                dense.at({row, column}) = csr[0][i];
            }
        }
        EXPECT_SAME(dense, expected);
    }

    void expect_dense(const std::string &text, const Tensor &expected) const {
        Array x;
        ASSERT_OK(read(x.out(), text, expected.type));
        EXPECT_SAME(x, expected) << text;
    }

    void expect_refused(const std::string &text, const std::string &words, af_dtype type = f32) const {
        EXPECT_ERROR_SAYING(AF_ERR_ARG, words, read(out, text, type)) << text.substr(0, 300);
    }

    Folder folder;
    std::string path = folder.path("matrix.mtx");
    const Tensor small_values = {f32, {2, 3}, {1.5, -20, 0, 0, 0, 4}};
};

TEST_F(Mtx, ReadsEveryFieldAndSymmetryOfCoordinates) {
    for (af_dtype type : {f32, f64, c32, c64}) expect_sparse(small, {type, {2, 3}, small_values.values});
    expect_sparse(banner("coordinate integer symmetric") + "2 2 2\n1 1 3\n2 1 -4\n",
                  {f32, {2, 2}, {3, -4, -4, 0}});
    expect_sparse(banner("coordinate real symmetric") + "2 2 1\n1 2 5\n", {f32, {2, 2}, {0, 5, 5, 0}});
    expect_sparse(banner("coordinate pattern symmetric") + "2 2 2\n2 1\n2 2\n", {f32, {2, 2}, {0, 1, 1, 1}});
    expect_sparse(banner("coordinate double skew-symmetric") + "2 2 1\n2 1 5\n",
                  {f64, {2, 2}, {0, 5, -5, 0}});
    const std::map<std::string, Value> mirrors = {
        {"general", 0}, {"symmetric", {1, 2}}, {"skew-symmetric", {-1, -2}}, {"hermitian", {1, -2}}};
    for (const auto &[symmetry, mirror] : mirrors)
        expect_sparse(banner("coordinate complex " + symmetry) + "2 2 1\n2 1 1 2\n",
                      {c32, {2, 2}, {0, {1, 2}, mirror, 0}});
    expect_sparse(general + "3 2 0\n", Tensor(f32, {3, 2}));
    expect_sparse(general + "0 0 0\n", Tensor(f32, {0, 0}));
}

TEST_F(Mtx, ReadsEveryFieldAndSymmetryOfArrays) {
    for (af_dtype type : sample(without(all_types(), {b8})))
        expect_dense(banner("array integer general") + "1 3\n1\n2\n127\n", {type, {1, 3}, {1, 2, 127}});
    expect_dense(banner("array real symmetric") + "3 3\n1\n2\n3\n4\n5\n6\n",
                 {f32, {3, 3}, {1, 2, 3, 2, 4, 5, 3, 5, 6}});
    expect_dense(banner("array real skew-symmetric") + "3 3\n1\n2\n3\n",
                 {f32, {3, 3}, {0, 1, 2, -1, 0, 3, -2, -3, 0}});
    expect_dense(banner("array complex hermitian") + "2 2\n1 0\n2 3\n4 0\n",
                 {c64, {2, 2}, {1, {2, 3}, {2, -3}, 4}});
    expect_dense(banner("array real general") + "0 4\n", Tensor(f32, {0, 4}));
    expect_dense(banner("array real general") + "5 1\n-inf\nNaN\n0.1\n4.9e-324\n1.25D+02\n",
                 column(f64, {-INFINITY, NAN, 0.1, 4.9e-324, 125}));
    expect_dense(banner("array integer general") + "1 1\n18446744073709551615\n", column(u64, {0x1p64L - 1}));
    expect_dense(banner("array integer general") + "1 1\n-9223372036854775807\n", column(s64, {1 - 0x1p63L}));
}

TEST_F(Mtx, SortsEntriesAndSumsRepeats) {
    std::mt19937 engine(1);
    Tensor expected(f32, {37, 23});
    std::string text = general + "37 23 900\n";
    for (int i = 0; i < 900; i++) {
        dim_t row = engine() % 30, column = engine() % 23, value = engine() % 9;
        expected.at({row, column}) += Real(value);
        text +=
            std::to_string(row + 1) + " " + std::to_string(column + 1) + " " + std::to_string(value) + "\n";
    }
    expect_sparse(text, expected);
}

TEST_F(Mtx, KeepsStoredZerosAndTakesAnyNumberOfColumns) {
    Dims dims;
    Tensors csr = parts(general + "1 2000000000 3\n1 2000000000 2\n1 1 0\n1 2000000000 -2\n", f32, dims);
    EXPECT_EQ(dims, Dims(1, 2000000000));
    EXPECT_SAME(csr[0], column(f32, {0, 0}));
    EXPECT_SAME(csr[2], column(s32, {0, 1999999999}));
}

TEST_F(Mtx, ReadsFilesAsPeopleSaveThem) {
    for (const std::string &text : {
             replaced(small, "\n", "\r\n"),
             replaced(small, "\n", "\r"),
             "\n" + replaced(small, "\n", " \t\n\n  "),
             replaced(small, " ", "\t  "),
             replaced(small, general, "%%MATRIXMARKET Matrix COORDINATE Real GENERAL\n"),
             replaced(small, "a comment", std::string(100000, 'x')),
             replaced(small, "1.5\n", "+.15E1 % why\n% and more\n"),
             "\xef\xbb\xbf" + small,
             small.substr(0, small.size() - 1),
         })
        expect_sparse(text, small_values);
}

TEST_F(Mtx, ReadsTheUnsignedFieldThatSciPyWrites) {
    expect_dense(banner("array unsigned-integer general") + "1 1\n18446744073709551615\n",
                 column(u64, {0x1p64L - 1}));
    expect_sparse(banner("coordinate unsigned-integer general") + "1 2 1\n1 2 7\n", {f32, {1, 2}, {0, 7}});
}

TEST_F(Mtx, RoundsEveryNumberAsTheCLibraryDoes) {
    std::vector<std::string> numbers = {"9007199254740993",
                                        "9007199254740993.0000000001",
                                        "1e23",
                                        "8.5e-320",
                                        "1.7976931348623157e308",
                                        "-0.0",
                                        "0e9999",
                                        "18446744073709551616",
                                        "5.",
                                        "0.00000000000000000000001234"};
    std::mt19937_64 engine(1);
    for (int i = 0; i < 30000; i++) {
        // Every third lies as near to a tie as its digits allow.
        double x =
            std::ldexp(double(engine() >> 11), int(engine() % (i % 2 ? 1900 : 90)) - (i % 2 ? 1000 : 90));
        char text[64];
        snprintf(text, sizeof text, "%.*Lg", i % 3 ? int(engine() % 21) : 19,
                 i % 3 ? x : (Real(x) + std::nextafter(x, 0)) / 2);
        numbers.emplace_back(text);
    }
    std::string text = banner("array real general") + std::to_string(numbers.size()) + " 1\n";
    for (const std::string &number : numbers) text += number + "\n";
    Array x;
    ASSERT_OK(read(x.out(), text, f64));
    EXPECT_SAME(x, generate(f64, dim_t(numbers.size()),
                            [&](dim_t i) { return strtod(numbers[i].c_str(), nullptr); }));
}

// It takes several buffers, and each of those several threads.
TEST_F(Mtx, OddLinesMayFallAnywhereInALongFile) {
    const dim_t rows = 500, columns = 300;
    std::string text = general + "500 300 150000\n";
    for (dim_t i = 0; i < rows * columns; i++) {
        dim_t place = i * 7 % (rows * columns);
        text += std::to_string(place % rows + 1) + " " + std::to_string(place / rows + 1) +
                "                 " + std::to_string(place);
        text += i % 9973 ? "\r\n" : "D0 % odd\n\n";
    }
    expect_sparse(text, generate(f32, {rows, columns}, [](dim_t place) { return place; }));
    expect_refused(text + "1 1 1\n", "line 150019: more entries");
}

TEST_F(Mtx, ReadsAndWritesGzip) {
    for (const std::string &file :
         {gzipped(small), gzipped(small.substr(0, 70)) + gzipped("") + gzipped(small.substr(70)),
          gzipped(small) + std::string(512, 0)})
        expect_sparse(file, small_values);
    const Tensor values = random_tensor(f64, {200, 100});
    Array x(values);
    std::string packed = folder.path("matrix.mtx.GZ");
    ASSERT_OK(afx_write_mtx(path.c_str(), x));
    ASSERT_OK(afx_write_mtx(packed.c_str(), x));
    EXPECT_TRUE(read_gzipped(packed) == read_file(path));
    ASSERT_OK(afx_read_mtx(x.out(), packed.c_str(), f64));
    EXPECT_SAME(x, values);
}

TEST_F(Mtx, RefusesDamagedGzip) {
    std::string whole = gzipped(small);
    for (size_t length = 2; length < whole.size(); length++)
        expect_refused(whole.substr(0, length), "gzip file: it is cut off");
    expect_refused(whole + "more", "damaged gzip");
    whole[whole.size() - 8] ^= 1; // the checksum
    expect_refused(whole, "damaged gzip");
}

TEST_F(Mtx, IgnoresTheCallersRoundingAndRaisesNoFlag) {
    for (int rounding : {FE_TONEAREST, FE_DOWNWARD}) {
        Array x, refused;
        feclearexcept(FE_ALL_EXCEPT);
        fesetround(rounding);
        EXPECT_OK(read(x.out(), banner("array real general") + "1 1\n0.1\n", f64));
        EXPECT_EQ(read(refused.out(), banner("array real general") + "1 1\nnan\n", s32), AF_ERR_ARG);
        EXPECT_EQ(fetestexcept(FE_ALL_EXCEPT), 0);
        fesetround(FE_TONEAREST);
        EXPECT_SAME(x, column(f64, {0.1}));
    }
}

TEST_F(Mtx, IgnoresTheHostsLocale) {
    TurkishLocale locale;
    if (!TurkishLocale::active()) GTEST_SKIP() << TurkishLocale::missing;
    expect_sparse(replaced(small, "matrix coordinate", "MATRIX COORDINATE"), small_values);
    expect_refused(replaced(small, "1.5", "1,5"), "line 4: \"1,5\" is not a number; decimals follow a point");
    EXPECT_TRUE(TurkishLocale::active());
}

TEST_F(Mtx, NamesTheLineOfEachFault) {
    expect_refused("", "line 1: the file is empty");
    expect_refused("2 3 0\n", "line 1: expected the banner");
    expect_refused(std::string("\xff\xfe%\0%\0", 6), "UTF-16");
    expect_refused(banner("coordinate real"), "line 1: expected the banner");
    expect_refused(banner("coordinate quaternion general"), "line 1: the banner has \"quaternion\"");
    expect_refused(banner("array pattern general"), "line 1: an array file cannot be a pattern");
    expect_refused(replaced(small, "2 3 3", "2 3"), "line 3: expected rows, columns and entries");
    expect_refused(replaced(small, "% a", "\x1b[1m% a"), "but found 1, starting with \"?[1m\"");
    expect_refused(replaced(small, "2 3 3", "-2 3 3"), "line 3: the number of rows");
    expect_refused(replaced(small, "2 3 3", "2 3 4"), "line 6: the file ends after 3 of its 4");
    expect_refused(replaced(small, "2 3 3", "2 3 2"), "line 6: more entries than the 2");
    expect_refused(replaced(small, "general", "symmetric"), "line 3: the matrix is 2 by 3");
    expect_refused(replaced(replaced(small, "2 1 ", "3 1 "), "\n", "\r\n"), "line 5: the row is \"3\"");
    expect_refused(replaced(small, "2 1 ", "2 0 "), "line 5: the column is \"0\"");
    expect_refused(replaced(small, "2 1 ", "2 1.5 "), "line 5: the column is \"1.5\"");
    expect_refused(replaced(small, "1.5", "1.5 2"),
                   "line 4: expected an entry, which is 3 numbers, but found 4");
    expect_refused(replaced(small, "1.5", "1.5e"), "line 4: \"1.5e\" is not a number");
    expect_refused(replaced(small, "t matrix", "t\xc2\xa0matrix"), "it holds a no-break space");
    expect_refused(replaced(small, "1.5", "1e39"), "line 4: 1e39 cannot be held in f32");
    expect_refused(replaced(small, "1.5", "1e400"), "line 4: 1e400 cannot be held in f64", f64);
    expect_refused(replaced(small, "1.5", std::string(5000, '1')), "line 4: the line is longer");
    expect_refused(replaced(small, "real", "integer"), "line 4: \"1.5\" is not an integer");
    expect_refused(banner("coordinate real skew-symmetric") + "2 2 1\n1 1 1\n", "line 3: the diagonal");
    expect_refused(banner("array complex hermitian") + "2 2\n1 0\n2 3\n4 1\n", "line 5: the diagonal", c32);
    expect_refused(banner("coordinate real symmetric") + "2 2 2\n2 1 5\n1 2 5\n",
                   "line 4: the entry is the mirror image of that on line 3");
    expect_refused(banner("array real general") + "1 1\n256\n", "line 3: 256 cannot be held in u8", u8);
    expect_refused(banner("array real general") + "1 1\n0.5\n", "line 3: 0.5 cannot be held in s32", s32);
    expect_refused(banner("array real skew-symmetric") + "2 2\n1\n", "line 3: the entry's negative", u32);
}

TEST_F(Mtx, RefusesAFileCutOffBeforeItsLastNumber) {
    for (size_t length = 0; length < small.size() - 1; length++)
        expect_refused(small.substr(0, length), "line ");
}

TEST_F(Mtx, TakesNoSizeOnTrust) {
    expect_refused(general + "2000000000 2000000000 2000000000\n1 1 1\n", "line 3: the file ends after 1 of");
    expect_refused(general + "2000000000 2000000000 1\n1 1 1\n", "line 2: 2000000000 rows are too many");
    expect_refused(general + "1 1 99999999999999999999\n", "line 2: the number of entries");
    expect_refused(banner("array real symmetric") + "2000000000 2000000000\n1\n", "line 3: the file ends");
}

TEST_F(Mtx, RefusesBadArguments) {
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "No such file", afx_read_mtx(out, path.c_str(), f32));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "directory", afx_read_mtx(out, folder.path(".").c_str(), f32));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "path", afx_read_mtx(out, nullptr, f32));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "out", read(nullptr, small));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "s32", read(out, small, s32));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "complex", read(out, banner("array complex general") + "1 1\n1 2\n"));
}

TEST_F(Mtx, WritesEachStorageInAnyLocale) {
    TurkishLocale locale;
    Array x, other;
    ASSERT_OK(read(x.out(), small));
    for (af_storage storage : {AF_STORAGE_CSR, AF_STORAGE_CSC, AF_STORAGE_COO, AF_STORAGE_DENSE}) {
        ASSERT_OK(af_sparse_convert_to(other.out(), x, storage));
        ASSERT_OK(afx_write_mtx(path.c_str(), other));
        EXPECT_EQ(read_file(path), storage == AF_STORAGE_DENSE
                                       ? banner("array real general") + "2 3\n1.5\n-20\n0\n0\n0\n4\n"
                                       : general + "2 3 3\n1 1 1.5\n2 1 -20\n2 3 4\n");
    }
}

TEST_F(Mtx, ReadsBackWhatItWrote) {
    sweep(all_types(), {{0, 3}, {1}, {90, 70}}, [&](af_dtype type, Dims dims, Form form) {
        Tensor x = type == b8 ? random_tensor(type, dims) : random_bits(type, dims);
        Array back;
        ASSERT_OK(afx_write_mtx(path.c_str(), Array(x, form)));
        ASSERT_OK(afx_read_mtx(back.out(), path.c_str(), type));
        EXPECT_SAME(back, x);
    });
    std::string edges = banner("coordinate complex general") +
                        "1 3 3\n1 1 -0 0\n1 2 1.40129846e-45 -inf\n1 3 nan 3.40282347e+38\n";
    Array x;
    ASSERT_OK(read(x.out(), edges, c32));
    ASSERT_OK(afx_write_mtx(path.c_str(), x));
    EXPECT_EQ(read_file(path), edges);
}

TEST_F(Mtx, AFailedWriteLeavesTheOldFile) {
    Array x(random_tensor(f32, {100, 100}));
    write_file(path, small);
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "matrix", afx_write_mtx(path.c_str(), Array(Tensor(f32, {2, 2, 2}))));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "path", afx_write_mtx(nullptr, x));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "No such file", afx_write_mtx(folder.path("no/file").c_str(), x));

    for (const std::string &target : {path, path + ".gz"})
        EXPECT_EQ(on_a_full_disk([&] { return afx_write_mtx(target.c_str(), x); }), AF_ERR_RUNTIME);
    EXPECT_EQ(read_file(path), small);
    EXPECT_EQ(folder.files(), 1);
}

} // namespace
