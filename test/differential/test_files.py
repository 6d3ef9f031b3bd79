"""Files that NumPy and SciPy write, and read."""

import ctypes
import zipfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from inputs import assert_same, values
from library import TYPES, Array, Error, af, resident


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.npz"


def dense(matrix):
    return af.sparse_to_dense(matrix)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_reads_npz(path, save):
    arrays = {dtype.name: values(dtype, (5, 3, 2), "huge") for dtype in TYPES}
    arrays |= {"fortran": np.asfortranarray(arrays["int32"]), "größe": np.arange(70000, dtype=">u4")}
    save(path, label="text", **arrays)
    for name, x in arrays.items():
        assert_same(af.afx_read_npz(bytes(path), name.encode()), x.astype(x.dtype.name), about=name)
    with pytest.raises(Error, match=r"label.npy in .* holds the type '<U4'"):
        af.afx_read_npz(bytes(path), b"label")


@pytest.mark.parametrize("compress", [False, True])
def test_writes_npz(path, compress):
    arrays = {dtype.name + "-ü": values(dtype, (5, 3, 2), "huge") for dtype in TYPES}
    names = (ctypes.c_char_p * len(arrays))(*(name.encode() for name in arrays))
    af.afx_write_npz(bytes(path), len(arrays), names, list(arrays.values()), compress)
    with np.load(path) as file:
        assert file.files == list(arrays)
        assert {member.compress_type for member in file.zip.filelist} == {zipfile.ZIP_DEFLATED * compress}
        for name, x in arrays.items():
            assert_same(file[name], x, about=name)


def test_refuses_an_ambiguous_or_foreign_archive(path):
    np.savez(path, x=np.ones(2))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("y.npy", archive.read("x.npy"))
    with pytest.raises(Error, match="neither stored nor deflated"):
        af.afx_read_npz(bytes(path), b"y")
    with zipfile.ZipFile(path, "a") as archive, pytest.warns(UserWarning):
        archive.writestr("x.npy", "")
    with pytest.raises(Error, match="two members"):
        af.afx_read_npz(bytes(path), b"x")


def some_matrix(dtype="f8"):
    return (np.arange(24).reshape(4, 6) * 7 % 11 * (np.arange(6) % 3 > 0)).astype(dtype)


@pytest.mark.parametrize("kind", ["csr", "csc", "coo", "bsr", "dia"])
def test_reads_sparse_npz(path, kind):
    for stored, read in [("f4", "f4"), ("c16", "c16"), ("i8", "f8"), ("?", "f4")]:
        for x in some_matrix(stored), some_matrix(stored).T, np.zeros((4, 6), stored):
            matrix = scipy.sparse.coo_matrix(x)
            scipy.sparse.save_npz(path, matrix.tobsr((2, 2)) if kind == "bsr" else matrix.asformat(kind))
            assert_same(dense(resident.afx_read_sparse_npz(bytes(path))), x.astype(read), about=stored)


@pytest.mark.parametrize("kind", ["csr", "csc", "coo"])
def test_writes_sparse_npz(path, kind):
    storage = getattr(af, "AF_STORAGE_" + kind.upper())
    af.afx_write_sparse_npz(
        bytes(path), resident.create_sparse_array_from_dense(some_matrix(), storage), True
    )
    matrix = scipy.sparse.load_npz(path)
    assert matrix.format == kind
    assert_same(matrix.toarray(), some_matrix())


def test_other_spellings_of_sparse_npz(path):
    np.savez(path, format="coo", shape=(2, 2), data=[1.0, 2, 4], coords=[[1, 0, 1], [0, 1, 0]])
    assert_same(dense(resident.afx_read_sparse_npz(bytes(path))), np.array([[0.0, 2], [5, 0]]))
    np.savez(path, format="csr", shape=(2, 2), data=[1.0, 2, 9], indices=[1, 0, 7], indptr=[0, 2, 2])
    assert_same(dense(resident.afx_read_sparse_npz(bytes(path))), np.array([[2.0, 1], [0, 0]]))


@pytest.mark.parametrize(
    "change, words",
    [
        ({"indices": [0, 2**32 + 1]}, r"indices\[1\] is 4294967297"),
        ({"indices": [0, -1]}, r"indices\[1\] is -1"),
        ({"indices": [0.0, 1.0]}, "expected integers"),
        ({"indptr": [0, 3, 2]}, "indptr falls"),
        ({"indptr": [0, 1, 3]}, "disagree"),
        ({"indptr": [0, 2]}, "does not fit"),
        ({"data": [[1.0, 2], [3, 4]]}, "too many dimensions"),
        ({"shape": (2, 2**31)}, r"2\^31"),
        ({"shape": (2,)}, "1 dimensions"),
        ({"format": "lil"}, "expected csr"),
        ({"format": 3}, "not a short string"),
        ({"format": "coo", "row": [0, 2], "col": [0, 0]}, r"row\[1\] is 2"),
        ({"format": "bsr", "data": np.ones((2, 3, 1))}, "do not divide"),
        ({"format": "dia", "offsets": [0]}, "not as many"),
    ],
)
def test_refuses_a_damaged_sparse_npz(path, change, words):
    np.savez(
        path,
        **{"format": b"csr", "shape": (2, 2), "data": [1.0, 2], "indices": [0, 1], "indptr": [0, 1, 2]}
        | change,
    )
    with pytest.raises(Error, match=words):
        resident.afx_read_sparse_npz(bytes(path))


def test_gzipped_matrix_market(tmp_path):
    path = tmp_path / "matrix.mtx.gz"
    af.afx_write_mtx(bytes(path), Array(some_matrix() / 3))
    assert_same(scipy.io.mmread(str(path)), some_matrix() / 3)
