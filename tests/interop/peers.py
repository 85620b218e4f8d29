"""usage: peers.py BRIDGE [UNITTEST_ARGUMENT...]

Trades arrays with the real pyarrow and NumPy, through the library that bridge.cpp builds.
"""
import ctypes
import sys
import unittest
import weakref

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SKIPPED = 77
NUMBERS = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64".split()
TYPES = ["bool", *NUMBERS]

# PyDLL keeps the interpreter's lock, which a producer's deleter may need.
bridge = ctypes.PyDLL(sys.argv[1])
python = ctypes.pythonapi
python.PyCapsule_GetPointer.restype = ctypes.c_void_p
python.PyCapsule_New.restype = ctypes.py_object


class Refused(Exception):
    pass


def call(name, *arguments):
    function = getattr(bridge, name)
    function.restype = ctypes.c_char_p
    if message := function(*(each.encode() if isinstance(each, str) else each for each in arguments)):
        raise Refused(message.decode())


def pointer_in(capsule, name):
    return ctypes.c_void_p(python.PyCapsule_GetPointer(ctypes.py_object(capsule), name))


def sample(dtype, size=100):
    return np.random.default_rng(1).integers(-100, 100, size).astype(dtype) if dtype != "bool" else sample("int8", size) > 0


class Case(unittest.TestCase):
    def tearDown(self):
        bridge.forget()

    def refused(self, pattern):
        return self.assertRaisesRegex(Refused, pattern)


class Arrow(Case):
    def open(self, source, *path):
        schema, array = source.__arrow_c_array__()
        call("arrow_open", pointer_in(array, b"arrow_array"), pointer_in(schema, b"arrow_schema"))
        for step in path:
            call("arrow_child_named" if isinstance(step, str) else "arrow_child_at", step)

    def read(self, dtype, nullable=False):
        array, schema, read_at = (ctypes.c_int64 * 10)(), (ctypes.c_int64 * 9)(), ctypes.c_void_p()
        call("arrow_copy", dtype, nullable, ctypes.byref(read_at), array, schema)
        self.read_at = read_at.value
        copy = pa.Array._import_from_c(ctypes.addressof(array), ctypes.addressof(schema))
        copy.validate(full=True)
        return copy

    def test_every_type_is_read_in_place_at_its_offset(self):
        for dtype in TYPES:
            with self.subTest(dtype):
                source = pa.array(sample(dtype))[13:90]
                self.open(source)
                self.assertEqual(self.read(dtype), source)
                if dtype != "bool":
                    self.assertEqual(self.read_at, source.buffers()[1].address + 13 * source.type.byte_width)

    def test_nulls_go_both_ways(self):
        for dtype in TYPES:
            whole = pa.array(sample(dtype), mask=np.arange(100) % 7 == 3)
            for source in whole, whole[5:], whole[11:17], whole[3:4], whole[:0], whole.drop_null():
                with self.subTest(dtype, offset=source.offset, length=len(source)):
                    self.open(source)
                    self.assertEqual(self.read(dtype, nullable=True), source)

    def test_nulls_cannot_be_ignored(self):
        batch = pa.record_batch({"delay": [1, None, 3, 4]})
        self.open(batch, "delay")
        with self.refused('"delay" is null in 1 of its 4 rows'):
            self.read("int64")
        self.open(batch.to_struct_array()[2:], "delay")
        self.assertEqual(self.read("int64").to_pylist(), [3, 4])

    def test_a_wrong_type_is_refused(self):
        for source, held in [
            (pa.array([1], pa.uint32()), "uint32"),
            (pa.array([True]), "bool"),
            (pa.array(["a"]), 'the format "u"'),
            (pa.nulls(1), 'the format "n"'),
            (pa.array([1], pa.date32()), 'the format "tdD"'),
            (pa.array([7], pa.int32()).dictionary_encode(), "the codes of a dictionary"),
            (pa.record_batch({"a": [1]}), "structs"),
        ]:
            with self.subTest(held), self.refused(f"holds {held}, not int32"):
                self.open(source)
                self.read("int32")

    def test_times_and_codes_are_integers_on_request(self):
        narrow = pa.date32(), pa.time32("s"), pa.time32("ms"), pa.int32()
        wide = pa.date64(), pa.time64("us"), pa.time64("ns"), pa.timestamp("ms", "UTC"), pa.duration("s")
        for kind in narrow + wide:
            with self.subTest(str(kind)):
                self.open(pa.array([0, None], kind))
                call("arrow_as_integers")
                self.assertEqual(self.read(f"int{kind.bit_width}", nullable=True).to_pylist(), [0, None])
        self.open(pa.array(["b", "a", "b"]).dictionary_encode())
        call("arrow_as_integers")
        self.assertEqual(self.read("int32").to_pylist(), [0, 1, 0])
        self.open(pa.array([1.5]))
        with self.refused("float64, which is not stored as integers"):
            call("arrow_as_integers")

    def test_a_child_has_the_offsets_and_nulls_of_the_structs_around_it(self):
        rows = np.arange(100)
        leaf = pa.array(sample("int16"), mask=rows % 3 == 0)[9:]
        inner = pa.StructArray.from_arrays([leaf], ["leaf"], mask=pa.array(rows[9:] % 5 == 0))[2:]
        outer = pa.StructArray.from_arrays([rows[11:], inner], ["row", "inner"], mask=pa.array(rows[11:] % 7 == 0))[3:70]
        for path, dtype in (["inner", "leaf"], "int16"), ([1, 0], "int16"), (["row"], "int64"):
            with self.subTest(path):
                self.open(outer, *path)
                self.assertEqual(self.read(dtype, nullable=True), pc.struct_field(outer, path))

    def test_a_child_must_exist_once(self):
        batch = pa.record_batch([[1], [2], [3]], names=["a", "b", "b"])
        for path, message in [
            (["c"], 'no child named "c"; it has "a", "b", "b"'),
            (["b"], "several children"),
            ([3], "3 children"),
            ([-1], "index -1"),
            (["a", 0], "only a struct"),
        ]:
            with self.subTest(path), self.refused(message):
                self.open(batch, *path)

    def test_a_query_agrees_with_arrows_own(self):
        random, size = np.random.default_rng(2), 100_003
        missing = random.random(size) < 0.1
        zones = np.where(missing, -1, random.integers(0, 1000, size)).astype("int32")
        columns = {"zone": pa.array(zones, mask=missing), "fare": sample("int64", size), "paid": random.random(size) < 0.5}
        batch = pa.record_batch(columns)[5:]
        self.open(batch)
        total = ctypes.c_int64()
        call("arrow_query", ctypes.byref(total))
        wanted = batch["fare"].take(batch["zone"]).filter(batch["paid"].take(batch["zone"]))
        self.assertEqual(total.value, pc.sum(wanted).as_py())

    def test_the_producers_memory_lasts_as_long_as_a_child_does(self):
        before = pa.total_allocated_bytes()
        self.open(pa.record_batch({"a": list(range(10_000))}), "a")
        self.assertGreaterEqual(pa.total_allocated_bytes(), before + 80_000)
        self.assertEqual(self.read("int64")[-1].as_py(), 9_999)
        bridge.forget()
        self.assertEqual(pa.total_allocated_bytes(), before)


class Exported:
    def __init__(self, capsule):
        self.capsule = capsule

    def __dlpack__(self, **_):
        return self.capsule


class DLPack(Case):
    name, used_name, suffix, request = b"dltensor", b"used_dltensor", "", {}

    def take(self, source):
        capsule = source.__dlpack__(**self.request)
        tensor = pointer_in(capsule, self.name)
        python.PyCapsule_SetName(ctypes.py_object(capsule), self.used_name)
        return tensor

    def read(self, source, dtype):
        read_at, copy = ctypes.c_void_p(), ctypes.c_void_p()
        call("dlpack_copy" + self.suffix, dtype, self.take(source), ctypes.byref(read_at), ctypes.byref(copy))
        self.read_at = read_at.value
        return np.from_dlpack(Exported(python.PyCapsule_New(copy, self.name, None)))

    def test_every_type_is_read_in_place(self):
        for dtype in TYPES:
            with self.subTest(dtype):
                source = sample(dtype)[13:]
                np.testing.assert_array_equal(self.read(source, dtype), source, strict=True)
                self.assertEqual(self.read_at, source.ctypes.data)

    def test_any_compact_shape_is_read_row_by_row(self):
        cube = sample("int32", 24).reshape(2, 3, 4)
        for source in cube, cube[1], cube[::2, 1:], cube[1, 2, 3, ...], cube[:, :0, ::2], cube[0, 0, :, None]:
            with self.subTest(source.shape):
                np.testing.assert_array_equal(self.read(source, "int32"), source.ravel(), strict=True)

    def test_a_wrong_stride_or_type_is_refused(self):
        square = sample("float32", 16).reshape(4, 4)
        for source, message in [
            (square[:, 1], "stride 4 on axis 0, not 1"),
            (square[0, ::-1], "stride -1"),
            (square.T, "stride 4 on axis 1"),
            (square[:, :2], "stride 4 on axis 0, not 2"),
            *((square.astype(held), f"holds {held}, not float32") for held in ("float16", "int32", "complex64", "bool")),
        ]:
            with self.subTest(message), self.refused(message):
                self.read(source, "float32")

    def test_a_pipeline_writes_into_numpys_memory(self):
        values = np.arange(1000, dtype="float32")
        call("dlpack_square" + self.suffix, self.take(values[10:]))
        np.testing.assert_array_equal(values, [*range(10), *(x * x for x in range(10, 1000))])


class Lifetime(Case):
    name, used_name, request, take = DLPack.name, DLPack.used_name, DLPack.request, DLPack.take

    def test_numpys_array_lasts_as_long_as_the_span_does(self):
        source = sample("float32")
        alive = weakref.ref(source)
        call("dlpack_keep", self.take(source))
        del source
        self.assertIsNotNone(alive())
        bridge.forget()
        self.assertIsNone(alive())


# Only a header of DLPack 1.0 or later has this kind of tensor.
if hasattr(bridge, "dlpack_copy_versioned"):

    class VersionedDLPack(DLPack):
        name, used_name = b"dltensor_versioned", b"used_dltensor_versioned"
        suffix, request = "_versioned", {"max_version": (1, 0)}

        def test_a_read_only_tensor_is_only_read(self):
            source = sample("float32")
            source.flags.writeable = False
            np.testing.assert_array_equal(self.read(source, "float32"), source)
            with self.refused("read-only"):
                call("dlpack_square_versioned", self.take(source))


if __name__ == "__main__":
    bridge.start.restype = ctypes.c_bool
    if not bridge.start():
        sys.exit(SKIPPED)
    print(f"pyarrow {pa.__version__}, NumPy {np.__version__}", flush=True)
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
