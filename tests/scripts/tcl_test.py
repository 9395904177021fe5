"""The Tcl package gives NumPy's values, keeps Tcl's rules for values, and frees what a script lets go of."""

from harness import SOURCE, Case, import_numpy, main

np = import_numpy()

PREAMBLE = """
package require lazy_array
proc outcome {script} {
    if {![catch {uplevel 1 $script} message options]} {return "no error"}
    return "[dict get $options -errorcode]: [lindex [split $message \\n] 0]"
}
proc counter {name} {
    lazy::synchronize
    dict get [lazy::stats] $name
}
"""
MATRIX = np.array([[3, 1, 2, 1], [6.5, 5, -4, 0], [7, 8, 9, 10]], "f4")


class Package(Case):
    def tcl(self, script):
        """The lines that a script prints. It has `MATRIX` as `m`."""
        np.save(self.folder / "m.npy", MATRIX)
        (self.folder / "script.tcl").write_text(f"{PREAMBLE}set m [lazy::load m.npy]\n{script}")
        return self.tclsh("script.tcl").stdout.splitlines()

    def check_arrays(self, cases):
        self.tcl("".join(f"lazy::save {i}.npy [{command}]\n" for i, command in enumerate(cases)))
        for i, (command, expected) in enumerate(cases.items()):
            with self.subTest(command):
                found = np.load(self.folder / f"{i}.npy")
                self.assertEqual((found.dtype, found.shape), (expected.dtype, expected.shape))
                np.testing.assert_allclose(found, expected, rtol=1e-6)

    def check_lines(self, cases):
        lines = self.tcl("".join(f"puts [{command}]\n" for command in cases))
        self.assertEqual(dict(zip(cases, lines, strict=True)), cases)

    def test_the_sample_agrees_with_plain_tcl(self):
        self.assertRegex(self.tclsh(SOURCE / "samples/nearest.tcl").stdout, r"^point \d+ is nearest")

    def test_functions_take_lists_words_and_options(self):
        m = MATRIX
        self.check_arrays(
            {
                "lazy::array {{1 2} {3 4}}": np.array([[1, 2], [3, 4]]),
                "lazy::array {1 2.5 NaN -Inf} -dtype float32": np.array([1, 2.5, np.nan, -np.inf], "f4"),
                "lazy::array {}": np.array([]),
                "lazy::multiply $m 0.5": m * 0.5,
                "lazy::sum $m -axis {0 1} -keepdims yes": m.sum((0, 1), keepdims=True),
                "lazy::where [lazy::greater $m 2] $m -inf": np.where(m > 2, m, -np.inf),
                "lazy::clip $m None 2": np.clip(m, None, 2),
                "lazy::concatenate [list $m $m] -axis -1": np.concatenate([m, m], -1),
                "lazy::stack [list $m]": m[None],
                "lazy::pad $m 1 -mode edge": np.pad(m, 1, "edge"),
                "lazy::einsum ij,kj $m $m": m @ m.T,
                "lazy::reduce $m 0 maximum 1": m.max(1),
                "lazy::linalg::norm $m -axis 0": np.linalg.norm(m, axis=0),
                "lindex [lazy::divmod $m 2] 1": m % 2,
            }
        )

    def test_expressions_read_the_callers_variables(self):
        m = MATRIX
        self.check_arrays(
            {
                "lazy::expr {m[1:, ::-1].T * 2}": m[1:, ::-1].T * 2,
                "set k 2; set v {1 2 3 4}; lazy::expr {t = m ** k; t - v}": m**2 - np.array([1, 2, 3, 4]),
                "apply {{m} {lazy::expr {m[m > 1] * pi}}} {1 2}": np.array([2 * np.pi]),
            }
        )

    def test_a_matrix_is_sorted_by_a_row_and_ties_keep_their_order(self):
        self.check_arrays(
            {
                "lazy::sort_by_row $m 0": MATRIX[:, np.argsort(MATRIX[0], kind="stable")],
                "lazy::sort_by_row $m 0 -descending": MATRIX[:, np.argsort(-MATRIX[0], kind="stable")],
                "lazy::sort_by_row $m -2": MATRIX[:, np.argsort(MATRIX[1])],
            }
        )

    def test_every_function_of_the_command_is_a_tcl_command(self):
        (line,) = self.tcl(
            "puts [concat {*}[lmap space [list lazy {*}[namespace children lazy]] {info commands ${space}::*}]]"
        )
        commands = {name.split("::")[-1] for name in line.split()}
        functions = {name.split(".")[-1] for name in self.lazy_array("functions").split()}
        self.assertEqual(functions - commands, {"flatten", "view", "float", "int", "len"})

    def test_results_come_out_as_plain_values(self):
        self.check_lines(
            {
                "lazy::to_list $m": "{3.0 1.0 2.0 1.0} {6.5 5.0 -4.0 0.0} {7.0 8.0 9.0 10.0}",
                "expr {[lazy::sum $m] + 1}": "49.5",
                "lazy::get $m 1 -2": "-4.0",
                "lazy::to_list [lazy::greater [lazy::get $m 0] 1]": "1 0 1 0",
                "lazy::to_list [lazy::expr {array([1 + 2j])}]": "{1.0 2.0}",
                "lazy::shape $m": "3 4",
                "lazy::dtype $m": "float32",
                "lazy::text [lazy::get $m 0]": "[3. 1. 2. 1.]",
                "lazy::arange 3": "ndarray int64 3 {0 1 2}",
                "namespace import lazy::max; max $m": "10.0",
            }
        )

    def test_a_table_of_structs_is_a_dictionary_of_columns(self):
        np.savez(self.folder / "t.npz", rows=np.array([(1, 2.5), (3, 4.5)], [("id", "i4"), ("mass", "f8")]))
        self.check_lines({"lazy::to_list [dict get [lazy::load t.npz rows] mass]": "2.5 4.5"})

    def test_an_array_survives_being_turned_into_text_or_a_list(self):
        arrays = [
            np.array([0.1, np.nan, -np.inf, -0.0, 1e-40], "f4"),
            np.array([[0.1], [1e308]]),
            np.array([1.5], "f2"),
            np.array([2**64 - 1, 0], "u8"),
            np.array([-(2**63), 2**63 - 1]),
            np.array([[True, False]]),
            np.array([1 + 2j, 3j], "c8"),
            np.array(1j),
            np.array(["2024-01-01", "NaT"], "M8[D]"),
            np.zeros((2, 0), "i1"),
        ]
        for i, each in enumerate(arrays):
            np.save(self.folder / f"{i}.npy", each)
        self.tcl(
            f"for {{set i 0}} {{$i < {len(arrays)}}} {{incr i}} {{\n"
            "    set a [lazy::load $i.npy]\n"
            '    lazy::save text$i.npy " $a"\n'
            "    lazy::save list$i.npy [list {*}$a]\n"
            "}\n"
        )
        for i, each in enumerate(arrays):
            for way in ("text", "list"):
                found = np.load(self.folder / f"{way}{i}.npy")
                self.assertEqual((found.dtype, found.shape, found.tobytes()), (each.dtype, each.shape, each.tobytes()))

    def test_one_number_may_be_both_the_shape_and_an_element(self):
        self.check_lines({"set n 2; lazy::sum [list ndarray int64 $n [list $n $n]]": "4"})

    def test_set_changes_one_variable_and_its_text(self):
        self.check_lines(
            {
                "set a [lazy::zeros {2 2} int8]": "ndarray int8 {2 2} {0 0 0 0}",
                "lazy::set a 0 1 5; set a": "ndarray int8 {2 2} {0 5 0 0}",
                "set b $a; set later [lazy::add $a 1]; lazy::set a -1 {7 8}; set a": "ndarray int8 {2 2} {0 5 7 8}",
                "set b": "ndarray int8 {2 2} {0 5 0 0}",
                "set later": "ndarray int8 {2 2} {1 6 1 1}",
                "catch {lazy::set a 0 0 300}; set a": "ndarray int8 {2 2} {0 5 7 8}",
                "set c {1 2}; lazy::set c 0 9; set c": "ndarray int64 2 {9 2}",
            }
        )

    def test_set_does_not_copy_an_array_that_only_its_variable_holds(self):
        total, peak = self.tcl("""
            set a [lazy::array [lrepeat 100000 1.0]]
            for {set i 0} {$i < 50} {incr i} {lazy::set a $i 3}
            puts [lazy::sum $a]
            puts [counter peak_bytes]
        """)
        self.assertEqual(total, "100100.0")
        self.assertTrue(800_000 <= int(peak) < 1_200_000, peak)

    def test_memory_is_freed_with_the_last_reference(self):
        before, held, after = self.tcl("""
            proc work {} {
                set a [lazy::sort [lazy::arange 1000]]
                lazy::eval $a
                set b $a
                lazy::set b 0 1
                lazy::sum [lazy::expr {a * b}]
                catch {lazy::expr {a + b + ones(2)}}
                catch {lazy::add $a $b -wrong 1}
                catch {lazy::set b 5000 1}
                llength $b
                lazy::sum $b
                return [list $a]
            }
            puts [counter bytes_in_use]
            for {set i 0} {$i < 20} {incr i} {set kept [work]}
            puts [counter bytes_in_use]
            unset kept
            puts [counter bytes_in_use]
        """)
        self.assertGreaterEqual(int(held) - int(before), 8000)
        self.assertEqual(after, before)

    def test_errors_have_a_code_and_name_the_cause(self):
        cases = {
            "lazy::add $m {1 2}": r"LAZY_ARRAY SHAPE: add: shapes \(3, 4\) and \(2,\)",
            "lazy::expr {m + ones(2)}": "LAZY_ARRAY SHAPE: add: shapes",
            "lazy::array {{1 2} {3 4 5}}": "LAZY_ARRAY SHAPE: .*differ in length",
            "lazy::sort_by_row {1 2} 0": "LAZY_ARRAY SHAPE: sort_by_row: takes a matrix",
            "lazy::sum {ndarray int8 3 {1 2}}": "LAZY_ARRAY SHAPE: ",
            "lazy::array {1 two}": "LAZY_ARRAY TYPE: .*expected a number",
            "lazy::sum": "LAZY_ARRAY TYPE: sum: the argument 'x' is missing",
            "lazy::sum $m -axes 1": "LAZY_ARRAY TYPE: sum has no parameter 'axes'",
            "lazy::sum $m -axis": "LAZY_ARRAY TYPE: sum: options come last",
            "lazy::get $m 3": "LAZY_ARRAY INDEX: index 3",
            "lazy::sum [lazy::take $m {0 99}]": "LAZY_ARRAY INDEX: index 99",
            'lazy::sum " [lazy::take $m {0 99}]"': "LAZY_ARRAY VALUE: index 99",
            "lazy::expr {m + x}": "LAZY_ARRAY VALUE: .*no variable x",
            "lazy::expr {m +}": "LAZY_ARRAY VALUE: expected a value",
            "lazy::set x 0 1": "LAZY_ARRAY VALUE: set: there is no variable x",
            "lazy::sort_by_row $m 0 -up": "LAZY_ARRAY VALUE: .*-descending",
            "lazy::to_list [lazy::zeros 100000000]": "LAZY_ARRAY VALUE: .*use lazy::save",
            "set x {1 2}; time {set x [list $x]} 99; lazy::array $x": "LAZY_ARRAY VALUE: lists are nested",
            "lazy::load absent.npy": "LAZY_ARRAY IO: .*absent.npy",
            "lazy::set_device {no such device}": "LAZY_ARRAY DEVICE: .*no such device",
            "lazy::eval [lazy::arange 1000000000000000]": "LAZY_ARRAY MEMORY: ",
            "lazy::save a.npy": 'TCL WRONGARGS: .*"lazy::save path array"',
        }
        lines = self.tcl("".join(f"puts [outcome {{{command}}}]\n" for command in cases))
        for (command, pattern), line in zip(cases.items(), lines, strict=True):
            self.assertRegex(line, "^" + pattern, command)


if __name__ == "__main__":
    main()
