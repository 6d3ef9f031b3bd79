// afx_read_csv and afx_write_csv.
#include "support/files.h"
#include "support/gzip.h"
#include "support/harness.h"
#include "support/names.h"

namespace {

using namespace std::string_literals;

const std::string body = "1.5,-20,3\n4,0.25,6000\n", clean = "x,y,z\n" + body;
const Tensor values(f32, {2, 3}, {1.5, 4, -20, 0.25, 3, 6000});
const Names xyz = {"x", "y", "z"};

std::string continental(const std::string &text) { return replaced(replaced(text, ",", ";"), ".", ","); }

class Csv : public testing::Test {
  protected:
    void expect_table(const std::string &text, const Tensor &expected, const Names &names = {}) const {
        SCOPED_TRACE(text.substr(0, 300));
        write_file(path, text);
        Array x;
        const char **list = nullptr;
        ASSERT_OK(afx_read_csv(x.out(), &list, path.c_str(), expected.type, &format));
        EXPECT_EQ(take_names(list), names);
        EXPECT_SAME(x, expected);
    }
    void expect_refused(const std::string &text, const std::string &words, af_dtype type = f32) const {
        write_file(path, text);
        const char **list = nullptr;
        EXPECT_ERROR_SAYING(AF_ERR_ARG, words, afx_read_csv(out, &list, path.c_str(), type, &format))
            << text.substr(0, 300);
        EXPECT_EQ(list, nullptr);
    }
    std::string written(const Tensor &x, const Names &names = {}, Form form = Form::packed) const {
        EXPECT_OK(afx_write_csv(path.c_str(), Array(x, form),
                                names.empty() ? nullptr : pointers_to(names).data(), &format));
        return read_file(path);
    }

    Folder folder;
    std::string path = folder.path("table.csv");
    afx_csv_format format{};
};

TEST_F(Csv, ReadsFilesAsPeopleSaveThem) {
    std::string wide = "\xff\xfe";
    for (char c : replaced(clean, ",", "\t")) wide += {c, 0};
    for (const std::string &text : {
             clean,
             replaced(clean, "\n", "\r\n"),
             replaced(clean, "\n", "\r"),
             clean.substr(0, clean.size() - 1),
             "\xef\xbb\xbf" + clean,
             wide,
             gzipped(clean),
             replaced(clean, ",", "\t"),
             replaced(clean, ",", "|"),
             replaced(clean, ",", ";"),
             replaced(clean, ",", " , "),
             replaced(replaced(clean, ",", " \t "), "\n", "  \n "),
             continental(clean),
             replaced(continental(clean), ";", "\t"),
             "sep=;\n" + continental(clean),
             "\"x\",\"y\",\"z\"\n\"1.5\",\"-20\", \" 3\" \n\"\",\"\",\"\"\n4,0.25,6000\n"s,
             "x,y,z\n\"1,5\",-20,3\n4,\"0,25\",6000\n"s,
             "\n \n" + replaced(clean, "\n", "\n\n,,\n"),
             "# made by; a, b\n" + replaced(clean, "3\n", "3 # why, 1\n#1,2,3\n\"# and, more\",,\n"),
             "Results of run 5\n" + clean,
             "2024 report,,\n\"Two\nlines, with a comma\",,\nRate,1000,\n,,\n" + clean,
             replaced(clean, "\n", ",\n"),
             "x,y,z\n" + replaced(body, "\n", ",,\n"),
             ",Title,,\n," + replaced(clean, "\n", "\n,"),
             "x,y,z\n+.15E1,\xe2\x88\x92"
             "20,3.\xc2\xa0\n004,2.5D-1,\"6,000.0\"\n"s,
             "x;y;z\n1,5;-20;3\n4;0,25;6 000\n"s,
         })
        expect_table(text, values, xyz);
    for (const std::string &text : {body, "Title\n" + body, "Title,,\n\n" + body,
                                    "Run 5 of 7\n" + replaced(body, ",", "\t"), continental(body)})
        expect_table(text, values);
}

TEST_F(Csv, OneColumnOneRowAndNoRows) {
    expect_table("Run 5 of 7\nspeed, in m/s\n1.5\n\n\"\"\n2\n", column(f32, {1.5, NAN, 2}),
                 {"speed, in m/s"});
    expect_table("7", column(f32, {7}));
    expect_table("1,5\n2,25\n", Tensor(f32, {2, 2}, {1, 2, 5, 25}));
    expect_table("1 234\n5 678\n", Tensor(f32, {2, 2}, {1, 5, 234, 678}));
    expect_table("x,y,z\n", Tensor(f32, {0, 3}), xyz);
    std::string row = "0";
    for (int i = 1; i < 30000; i++) row += ";" + std::to_string(i);
    expect_table(row, generate(f32, {1, 30000}, [](dim_t i) { return i; }));
}

TEST_F(Csv, WhatIsMissingIsNan) {
    expect_table("x,y,z\n,NA,1\n#N/A,nan,\nNULL,N/A,-inf\n",
                 Tensor(f32, {3, 3}, {NAN, NAN, NAN, NAN, NAN, NAN, 1, NAN, -INFINITY}), xyz);
    expect_table("\t1\t\n2\t\t3\n", Tensor(f32, {2, 3}, {NAN, 2, 1, NAN, NAN, 3}));
    expect_table("x,y,z\n,1,\n", Tensor(f32, {1, 3}, {NAN, 1, NAN}), xyz);
    for (const char *text : {"1\t#N/A\n2\t3\n", "1 #N/A\n2 3\n", "1, #N/A \n2, 3\n"})
        expect_table(text, Tensor(f32, {2, 2}, {1, 2, NAN, 3}));
    expect_table(",Na\n0,1\n", Tensor(f32, {1, 2}, {0, 1}), {"", "Na"});
    expect_refused("x,y\n1,2\n3,\n", "line 3, column 2: the cell has no number", s32);
    expect_table("1,2,\n", Tensor(s32, {1, 2}, {1, 2}));
}

TEST_F(Csv, GuessesNoMarkThatMayGroupThousands) {
    const Tensor fractions(f32, {1, 2}, {1.25, 2}), thousands(f32, {1, 2}, {1250, 2});
    for (const char *text : {"1.250,2", "1.250\t2", "1,250;2", "1.250;2.0", "1,250\t2,0"})
        expect_table(text, fractions);
    for (const char *text : {"1.250;2", "1,250\t2", "\"1,250\",2", "1.250;2,5", "1,250;2.000"})
        expect_refused(text, "line 1, column 1: \"1"s + text[text[0] == '"' ? 2 : 1] + "250\" is ambiguous");
    expect_table("1.250;2.000,5\n1'000;3.000.000\n", Tensor(f32, {2, 2}, {1250, 1000, 2000.5, 3e6}));
    expect_refused("1,5;2.5\n", "column 2: \"2.5\" is not a number where decimals follow a comma");
    expect_refused("x\n1,5\n2,25\n", "line 2, column 1: the commas are ambiguous");
    expect_refused("1,5\n2\n", "if the commas are decimal ones");
    format.decimal = ',';
    expect_table("1.250;2", thousands);
    expect_table("x\n1,5\n2\n", column(f32, {1.5, 2}), {"x"});
    format.decimal = '.';
    expect_table("1.250;2", fractions);
    expect_table("\"1,250\",2", thousands);
}

TEST_F(Csv, AHeaderAloneIsNotSplitInsideItsQuotes) {
    expect_table("\"a;b;c\",\"d\"\n", Tensor(f32, {0, 2}), {"a;b;c", "d"});
    expect_table(R"("""","""")", Tensor(f32, {0, 2}), {"\"", "\""});
    expect_table("\"a;1;2\",\"d\n3\"\n", Tensor(f32, {0, 2}), {"a;1;2", "d\n3"});
}

TEST_F(Csv, NeverDropsARowThatMayHoldNumbers) {
    expect_refused("1.5,2O,3\n" + body, "line 1, column 2: \"2O\" is not a number");
    expect_refused("x,y,z\n1.5,2O,3\n" + body, "line 2, column 2");
    expect_refused("1;2;3\n" + body, "line 1, column 1");
    expect_refused("1.5x\n2\n", "line 1, column 1");
    expect_refused("x,y,z\n?,?,?\n" + body, "line 2, column 1: \"?\"");
    expect_refused(clean + "#DIV/0!,1,2\n", "line 4, column 1: \"#DIV/0!\"");
    expect_refused("1\t#DIV/0!\t2\n3\t#DIV/0!\t4\n", "line 1, column 2: \"#DIV/0!\"");
    expect_refused("x,kind\n1,red\n2,blue\n", "line 2, column 2: \"red\" is not a number");
    expect_refused("kind x y\nred 1 2\n", "line 2, column 1: \"red\" is not a number");
    expect_refused("name,2019,2020\n" + body, "set the format's header");
}

TEST_F(Csv, DoesAsTheFormatSays) {
    format.keep_empty_rows = true;
    expect_table("Title,\n,\nx,y\n,\n\n1,2\n,\n", Tensor(f32, {3, 2}, {NAN, 1, NAN, NAN, 2, NAN}),
                 {"x", "y"});
    format.header = AFX_CSV_HEADER;
    expect_table("0,1,2\n" + body, values, {"0", "1", "2"});
    format.skip_lines = 2;
    expect_table("1,2\n\nname,2019,2020\n" + body, values, {"name", "2019", "2020"});
    format = {':', 0, AFX_CSV_NO_HEADER, 0, false};
    expect_table(replaced(body, ",", ":"), values);
    expect_refused(replaced(clean, ",", ":"), "line 1, column 1: \"x\" is not a number");
}

TEST_F(Csv, NamesTheLineAndColumnOfEachFault) {
    expect_refused("", "the file is empty");
    expect_refused("# nothing\n\n", "the file is empty");
    expect_refused(clean + "7,8\n",
                   "line 4, column 3: the row has 2 cells, but the first row of numbers has 3");
    expect_refused(replaced(clean + "7,8,9,10\n", "\n", "\r\n"), "line 4, column 4: the row has 4 cells");
    expect_refused("x,y\n" + body, "line 1, column 3: the header has 2 cells");
    expect_refused("w,x,y,z\n" + body, "line 1, column 4: the header has 4 cells");
    expect_refused("\"x\n\",y,z\n" + body + "7,\"8,9\n", "line 5, column 2: \"\"8\" is not a number");
    for (const char *cell :
         {"5%", "$5", "0x10", "1e", "--1", "1.2.3", "12:30", "2024-01-02", "1 2", "-", "."})
        expect_refused(clean + "7," + cell + ",9\n", "line 4, column 2: \""s + cell + "\" is not a number");
    expect_refused(clean + "7,\x1b[1m,9\n", "\"?[1m\"");
    expect_refused(clean + "7,1e39,9\n", "line 4, column 2: 1e39 cannot be held in f32");
    expect_refused("255,256\n", "column 2: 256 cannot be held in u8", u8);
    expect_refused("0.5\n", "0.5 cannot be held in s32", s32);
    expect_refused("PK\3\4\0\0"s, "NUL byte");
    expect_refused("\xff\xfe"
                   "1",
                   "damaged UTF-16");
    expect_refused(gzipped(clean).substr(0, 30), "cut off");
}

// Threads divide it at the ends of lines, some of which lie inside quotes.
TEST_F(Csv, OddRowsMayFallAnywhereInALongFile) {
    const dim_t rows = 40000;
    std::string text = "x,y\n", padding(120, ' ');
    for (dim_t i = 0; i < rows; i++) {
        text += std::to_string(i) + "," + padding + (i % 3 ? "0.5" : i % 999 ? "" : "\"NA\"") + "\r\n";
        if (i % 5000 == 0) text += "# a comment\n,\n";
    }
    expect_table(text,
                 generate(f32, {rows, 2}, [](dim_t i) { return i < rows         ? i
                                                               : (i - rows) % 3 ? 0.5
                                                                                : NAN; }),
                 {"x", "y"});
    expect_refused(text + "1,2,3\n", "line 40018, column 3");
    expect_refused(replaced(text, "\n20,", "\n\"20,") + "\",1\n", "line 24, column 1");
}

TEST_F(Csv, StopsAFileThatInflatesWithoutBound) {
    std::string member = gzipped(std::string(1 << 20, '\n')), file;
    for (int i = 0; i < 400; i++) file += member;
    write_file(path, file);
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "limit of 256 MiB",
                        afx_read_csv(out, nullptr, path.c_str(), f32, nullptr));
}

TEST_F(Csv, ReadsBackWhatItWrote) {
    sweep(real_types(), {{1}, {1, 5}, {90, 70}}, [&](af_dtype type, Dims dims, Form form) {
        Tensor x = type == b8 ? random_tensor(type, dims) : random_bits(type, dims);
        expect_table(written(x, {}, form), x);
    });
}

TEST_F(Csv, WritesEachDialectInAnyLocale) {
    TurkishLocale locale;
    const Tensor x(f32, {2, 2}, {0.1, NAN, 1.0 / 3, -INFINITY});
    EXPECT_EQ(written(x, {"a", "b"}), "\"a\",\"b\"\n0.1,0.333333343\nNaN,-inf\n");
    expect_table("A,B\n0.1,0.333333343\nNAN,-INF\n", x, {"A", "B"});
    format.decimal = ',';
    EXPECT_EQ(written(values), continental(body));
    format.decimal = 0;
    path = folder.path("table.TSV.gz");
    written(values);
    EXPECT_EQ(read_gzipped(path), replaced(body, ",", "\t"));
}

TEST_F(Csv, NamesStayText) {
    EXPECT_EQ(written(Tensor(f32, {0, 4}), {"=1+1", "2019", "a\"b", "é"}),
              "\xef\xbb\xbf\"'=1+1\",\"'2019\",\"a\"\"b\",\"é\"\n");
    const Names names = {"# n",      "=A1", "+1", "-x",    "@x",         "\t=1", "1e5", "NA",  "inf",
                         "'quoted'", "''",  "",   "a,b;c", "two\nlines", "TRUE", " x ", "it's"};
    const Tensor x = random_integers(f32, {2, dim_t(names.size())});
    expect_table(written(x, names), x, names);
    for (const std::string &name : names)
        expect_table(written(column(f32, {1}), {name}), column(f32, {1}), {name});
}

TEST_F(Csv, RefusesBadArgumentsAndLeavesTheOldFile) {
    Array x(random_tensor(f32, {100, 100}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "No such file", afx_read_csv(out, nullptr, path.c_str(), f32, nullptr));
    write_file(path, clean);
    EXPECT_ERROR(AF_ERR_TYPE, afx_read_csv(out, nullptr, path.c_str(), c32, nullptr));
    EXPECT_ERROR(AF_ERR_TYPE, afx_write_csv(path.c_str(), Array(Tensor(c32, {2})), nullptr, nullptr));
    EXPECT_ERROR(AF_ERR_SIZE, afx_write_csv(path.c_str(), Array(Tensor(f32, {2, 2, 2})), nullptr, nullptr));
    const char *too_few[] = {"a", nullptr};
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "names[1]", afx_write_csv(path.c_str(), x, too_few, nullptr));
    for (afx_csv_format bad : {afx_csv_format{'1', 0, {}, 0, false},
                               {0, ';', {}, 0, false},
                               {',', ',', {}, 0, false},
                               {0, 0, afx_csv_header(3), 0, false}})
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "format", afx_write_csv(path.c_str(), x, nullptr, &bad));
    EXPECT_EQ(on_a_full_disk([&] { return afx_write_csv(path.c_str(), x, nullptr, nullptr); }),
              AF_ERR_RUNTIME);
    EXPECT_EQ(read_file(path), clean);
    EXPECT_EQ(folder.files(), 1);
}

} // namespace
