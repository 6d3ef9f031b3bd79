// af_save_array and its readers.
#include <chrono>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "support/files.h"
#include "support/harness.h"

namespace {

template <class Number> std::string raw(Number x) { return {reinterpret_cast<const char *>(&x), sizeof x}; }

std::string header(int32_t count) { return "\1" + raw(count); }

std::string description(const std::string &key, af_dtype type, Dims dims, int64_t bytes) {
    std::string text = raw(int32_t(key.size())) + key + raw(33 + bytes) + char(type);
    for (dim_t length : dims) text += raw(length);
    return text;
}

std::string record(const std::string &key, const Tensor &x) {
    std::vector<unsigned char> data = x.bytes();
    return description(key, x.type, x.dims, int64_t(data.size())) + std::string(data.begin(), data.end());
}

// Writes past `bytes` fail, as on a full disk.
class SizeLimit {
  public:
    explicit SizeLimit(rlim_t bytes) : handler(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &own);
        rlimit lower = {bytes, own.rlim_max};
        setrlimit(RLIMIT_FSIZE, &lower);
    }
    ~SizeLimit() {
        setrlimit(RLIMIT_FSIZE, &own);
        std::signal(SIGXFSZ, handler);
    }

  private:
    void (*handler)(int);
    rlimit own{};
};

class Saved : public testing::Test {
  protected:
    int save(const char *key, af_array x, bool append) const {
        int index = -1;
        EXPECT_OK(af_save_array(&index, key, x, path, append));
        return index;
    }
    Array read(unsigned index) const {
        Array x;
        EXPECT_OK(af_read_array_index(x.out(), path, index));
        return x;
    }

    Folder folder;
    std::string name = folder.path("arrays.af");
    const char *path = name.c_str();
    const Tensor a = random_tensor(f32, {5, 4}), b = random_tensor(s16, 7);
    int index = -5;
};

TEST_F(Saved, HasArrayFiresBytesForEveryTypeAndForm) {
    std::string records;
    int count = 0;
    sweep(without(all_types(), {f16}), {0, 1, {0, 3}, {33, 17}, {4, 3, 5, 2}},
          [&](af_dtype type, Dims dims, Form form) {
              Tensor x = random_tensor(type, dims);
              std::string key = "key " + std::to_string(count);
              ASSERT_EQ(save(key.c_str(), Array(x, form), true), count);
              records += record(key, x);
              ASSERT_EQ(read_file(path), header(count + 1) + records);
              EXPECT_SAME(read(count++), x);
          });
}

TEST_F(Saved, FindsTheFirstOfEqualKeys) {
    write_file(path, header(4) + record("ab", b) + record("a", a) + record("a", b) + record("", b));
    Array x;
    ASSERT_OK(af_read_array_key(x.out(), path, "a"));
    EXPECT_SAME(x, a);
    for (auto [key, expected] : {std::pair{"ab", 0}, {"a", 1}, {"", 3}, {"A", -1}, {"abc", -1}}) {
        ASSERT_OK(af_read_array_key_check(&index, path, key));
        EXPECT_EQ(index, expected) << key;
    }
    EXPECT_ERROR_SAYING(AF_ERR_INVALID_ARRAY, "\"c\"", af_read_array_key(out, path, "c"));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "index is 4", af_read_array_index(out, path, 4));
    EXPECT_ERROR(AF_ERR_ARG, af_read_array_index(out, path, -1));
}

TEST_F(Saved, ReplacesAFileThroughALinkAndKeepsItsMode) {
    std::string target = folder.path("target");
    ASSERT_EQ(symlink("target", path), 0);
    save("a", Array(a), false);
    ASSERT_EQ(chmod(path, 0640), 0);
    EXPECT_EQ(save("b", Array(b), false), 0);
    EXPECT_EQ(read_file(target), header(1) + record("b", b));
    struct stat status {};
    ASSERT_EQ(lstat(target.c_str(), &status), 0);
    EXPECT_EQ(status.st_mode & 0777, 0640U);
    EXPECT_EQ(folder.files(), 2);
}

TEST_F(Saved, AFailedWriteChangesNothing) {
    Array large(Tensor(f32, 10000));
    auto fail = [&](bool append) {
        SizeLimit limit(1000);
        return af_save_array(&index, "large", large, path, append);
    };
    for (bool append : {false, true}) EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "cannot write", fail(append));
    EXPECT_EQ(folder.files(), 0);
    save("a", Array(a), false);
    for (bool append : {false, true}) {
        EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "cannot write", fail(append));
        EXPECT_EQ(read_file(path), header(1) + record("a", a));
        EXPECT_EQ(folder.files(), 1);
    }
    EXPECT_EQ(index, -5);
}

TEST_F(Saved, AnInterruptedAppendIsIgnoredAndThenOverwritten) {
    std::string first = record("a", a), lost = record("lost", a);
    for (size_t length : {size_t(1), size_t(20), lost.size()}) {
        write_file(path, header(1) + first + lost.substr(0, length));
        EXPECT_SAME(read(0), a);
        EXPECT_ERROR(AF_ERR_INVALID_ARRAY, af_read_array_key(out, path, "lost"));
        EXPECT_EQ(save("b", Array(b), true), 1);
        EXPECT_EQ(read_file(path), header(2) + first + record("b", b));
    }
}

TEST_F(Saved, ThreadsAppendInTurn) {
    std::array<std::array<int, 5>, 4> places{};
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int t = 0; t < 4; t++)
        threads.emplace_back([&, t] {
            for (int i = 0; i < 5; i++)
                places[t][i] = save("k", Array(column(s32, {Real(t), Real(i)})), true);
        });
    for (std::thread &thread : threads) thread.join();
    for (int t = 0; t < 4; t++)
        for (int i = 0; i < 5; i++) EXPECT_SAME(read(places[t][i]), column(s32, {Real(t), Real(i)}));
}

// By this process so far, or -1 if the system does not count them.
long long bytes_read() {
    std::string name;
    long long bytes = -1;
    std::ifstream("/proc/self/io") >> name >> bytes;
    return bytes;
}

// A file of many arrays, of which the process keeps an index.
class ManySaved : public Saved {
  protected:
    static constexpr int count = 1000;
    // A call reads the file's start and one array, each through a buffer of 4 KiB. The file has 60 of those.
    static constexpr long long most_for_a_call = 5LL * 4096;

    static std::string key_of(int i) { return "key " + std::to_string(count + i); }
    static Tensor array_of(int i) {
        return generate(s32, 40 + i % 20, [&](dim_t) { return i; });
    }
    // Its arrays start from `first`, and wrap round.
    static std::string whole(int first = 0) {
        std::string bytes = header(count);
        for (int i = first; i < first + count; i++) bytes += record(key_of(i % count), array_of(i % count));
        return bytes;
    }
    int find(const std::string &key) {
        EXPECT_OK(af_read_array_key_check(&index, path, key.c_str()));
        return index;
    }
    // A file is indexed once a further change would show in its times.
    void settle(const std::string &key = "absent") {
        struct stat status {};
        ASSERT_EQ(stat(path, &status), 0);
        find(key);
        std::this_thread::sleep_for(std::chrono::milliseconds(status.st_ctim.tv_nsec ? 50 : 2100));
        find(key);
    }
    void SetUp() override { write_file(path, whole()); }
};

TEST_F(ManySaved, AreReadWithoutPassingTheEarlierOnes) {
    if (bytes_read() < 0) GTEST_SKIP() << "the system does not count the bytes that are read";
    EXPECT_SAME(read(0), array_of(0));
    settle();
    long long before = bytes_read();
    for (int i = count - 1; i >= 0; i--) {
        Array x;
        ASSERT_OK(af_read_array_key(x.out(), path, key_of(i).c_str()));
        ASSERT_SAME(x, array_of(i));
        ASSERT_SAME(read(i), array_of(i));
        ASSERT_EQ(find(key_of(i)), i);
    }
    EXPECT_LT(bytes_read() - before, 3 * most_for_a_call * count);
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "index is 1000", af_read_array_index(out, path, count));
}

TEST_F(ManySaved, KeepTheFirstOfEqualKeysAndWhatLiesBeforeDamage) {
    write_file(path, header(count + 2) + whole().substr(header(0).size()) + record(key_of(5), b) + "cut");
    settle(key_of(0));
    for (int round = 0; round < 2; round++) {
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "cut off", af_read_array_key(out, path, "absent"));
        EXPECT_EQ(find(key_of(5)), 5);
        EXPECT_SAME(read(count), b);
    }
}

// Each version has the same size and number of arrays, and the earlier ones follow within one tick of the
// clock.
TEST_F(ManySaved, AreFoundAfreshWhenAnotherProgramHasRewrittenThem) {
    const std::string versions[] = {whole(), whole(20), whole(1)};
    const int firsts[] = {0, 20, 1};
    for (int round = 1; round < 30; round++) {
        if (round > 26) settle();
        write_file(path, versions[round % 3]);
        ASSERT_EQ(find(key_of(700)), 700 - firsts[round % 3]);
        ASSERT_SAME(read(500), array_of(500 + firsts[round % 3]));
    }
}

// Only the first write to a mapped page moves the file's times.
TEST_F(ManySaved, AreFoundAfreshAfterAChangeThroughAMapping) {
    const std::string before = whole(), after = whole(1);
    int descriptor = open(path, O_RDWR);
    void *mapped = mmap(nullptr, before.size(), PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    ASSERT_NE(mapped, MAP_FAILED);
    before.copy(static_cast<char *>(mapped), before.size());
    settle();
    after.copy(static_cast<char *>(mapped), after.size());
    EXPECT_SAME(read(500), array_of(501));
    EXPECT_EQ(find(key_of(700)), 699);
    find("absent");
    static_cast<char *>(mapped)[after.find(key_of(3))] = 'K';
    EXPECT_EQ(find("Key 1003"), 2);
    munmap(mapped, before.size());
}

TEST_F(ManySaved, AreReadByThreadsAtOnce) {
    settle(key_of(0));
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int t = 0; t < 4; t++)
        threads.emplace_back([&, t] {
            for (int i = t; i < count; i += 4) EXPECT_SAME(read(i), array_of(i));
        });
    for (std::thread &thread : threads) thread.join();
}

TEST_F(ManySaved, AreNotPassedAgainByAppendsToFilesInTurn) {
    const std::string other = folder.path("other.af");
    write_file(other, whole());
    Array x(a);
    std::string added;
    long long before = 0;
    const int rounds = 10;
    for (int round = 0; round <= rounds; round++) {
        if (round == 1) before = bytes_read();
        for (const char *file : {path, other.c_str()}) {
            ASSERT_OK(af_save_array(&index, "a", x, file, true));
            EXPECT_EQ(index, count + round);
        }
        added += record("a", a);
    }
    EXPECT_LT(bytes_read() - before, 2 * most_for_a_call * rounds);
    const std::string expected = header(count + rounds + 1) + whole().substr(header(0).size()) + added;
    EXPECT_EQ(read_file(other), expected);

    write_file(path, expected + "a line of a log\n");
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a file of saved", af_save_array(&index, "a", x, path, true));
}

TEST_F(Saved, RefusesAFileCutOffAtAnyByte) {
    std::string whole = header(1) + record("a", a);
    ASSERT_GT(whole.size(), 100U);
    for (size_t length = 0; length < whole.size(); length++) {
        write_file(path, whole.substr(0, length));
        EXPECT_ERROR_SAYING(AF_ERR_ARG, length ? "cut off" : "empty", af_read_array_index(out, path, 0));
        EXPECT_ERROR(AF_ERR_ARG, af_read_array_key(out, path, "a"));
        EXPECT_ERROR(AF_ERR_ARG, af_read_array_key_check(&index, path, "a"));
    }
    EXPECT_EQ(index, -5);
}

TEST_F(Saved, TakesNoSizeOnTrustAndAppendsToNoDamagedFile) {
    const dim_t vast = dim_t(1) << 40;
    const std::string good = record("b", b), padding(64, 'x');
    for (const std::string &bytes : {
             "\2" + raw(1) + good,
             header(-1) + good,
             header(INT32_MAX) + good,
             header(1) + raw(INT32_MAX) + padding,
             header(1) + raw(-1) + padding,
             header(1) + description("a", f32, vast, 4 * vast) + padding,
             header(1) + description("a", f32, {vast, vast}, 0) + padding,
             header(1) + description("a", f32, {-2, -2}, 16) + padding,
             header(1) + description("a", f32, 2, 12) + padding,
             header(1) + description("a", f32, 2, -100) + padding,
             header(1) + description("a", af_dtype(14), 2, 8) + padding,
             header(1) + description("a", f16, 2, 4) + padding,
         }) {
        write_file(path, bytes);
        EXPECT_ERROR_SAYING(AF_ERR_ARG, path, af_read_array_key(out, path, "a"));
        EXPECT_ERROR_SAYING(AF_ERR_ARG, path, af_save_array(&index, "a", Array(a), path, true));
        EXPECT_EQ(read_file(path), bytes);
    }
}

TEST_F(Saved, AppendsToNoFileOfAnotherFormatThoughItStartsAlike) {
    std::string counting, mask = "\1" + std::string(200, '\0'), whole = header(1) + record("a", a);
    for (int64_t i = 1; i <= 300; i++) counting += raw(i);
    for (const std::string &bytes :
         {counting, mask, raw(int64_t(1)), raw(1.0) + raw(2.0), "\1" + raw(0) + "some text", whole + whole,
          whole + "a line of a log\n", whole + record("b", b) + record("c", b)}) {
        write_file(path, bytes);
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a file of saved",
                            af_save_array(&index, "a", Array(a), path, true));
        EXPECT_EQ(read_file(path), bytes);
    }
}

TEST_F(Saved, GoesOnAfterAnInterruptedFirstAppendOrAPowerCut) {
    std::string first = record("a", a);
    for (const std::string &left : {std::string(), first.substr(0, 60), first}) {
        write_file(path, header(0) + left);
        EXPECT_EQ(save("b", Array(b), true), 0);
        EXPECT_EQ(read_file(path), header(1) + record("b", b));
    }
    write_file(path, header(1) + first + std::string(5000, '\0'));
    EXPECT_EQ(save("b", Array(b), true), 1);
    EXPECT_EQ(read_file(path), header(2) + first + record("b", b));
}

TEST_F(Saved, AppendsThroughADescriptorAndMovesItOn) {
    int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    std::string link = "/dev/fd/" + std::to_string(descriptor);
    EXPECT_OK(af_save_array(&index, "a", Array(a), link.c_str(), true));
    EXPECT_OK(af_save_array(&index, "b", Array(b), link.c_str(), true));
    EXPECT_EQ(write(descriptor, "end", 3), 3);
    close(descriptor);
    EXPECT_EQ(read_file(path), header(2) + record("a", a) + record("b", b) + "end");
}

TEST_F(Saved, RefusesBadArgumentsAndMakesNoFile) {
    Array x(a);
    EXPECT_ERROR(AF_ERR_TYPE, af_save_array(&index, "a", Array(Tensor(f16, 2)), path, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "index", af_save_array(nullptr, "a", x, path, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "key", af_save_array(&index, nullptr, x, path, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "filename", af_save_array(&index, "a", x, nullptr, false));
    EXPECT_ERROR(AF_ERR_ARG, af_save_array(&index, "a", nullptr, path, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "No such",
                        af_save_array(&index, "a", x, folder.path("no/file").c_str(), false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "No such", af_read_array_index(out, path, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "key", af_read_array_key(out, path, nullptr));
    EXPECT_EQ(folder.files(), 0);

    ASSERT_EQ(mkfifo(path, 0600), 0);
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "regular", af_save_array(&index, "a", x, path, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "regular", af_read_array_index(out, path, 0));
}

} // namespace
