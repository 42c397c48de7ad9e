"""One-line miscompiles that the random programs must catch.

The old text occurs once in its file. A mutant that survives calls for a better generator, and one
whose old text has gone calls for the same fault in the new code.
"""

def _mutant(file, old, new, device = "cpu"):
    return struct(file = file, old = old, new = new, device = device)

MUTANTS = {
    "shift_back_ignores_sign": _mutant(
        "graph/fold_integer.cc",
        "stamp.low >= (op == Op::kShr ? ~most : 0)",
        "stamp.low >= ~most",
    ),
    "below_of_negative_bound": _mutant(
        "graph/fold_compare.cc",
        "graph.stamp(x).low >= 0 && graph.stamp(y).low >= 0",
        "graph.stamp(x).low >= 0",
    ),
    "reciprocal_overflows": _mutant(
        "graph/fold_float.cc",
        "== 0.5 && std::abs(exponent) < 120",
        "== 0.5",
    ),
    "zero_extension_stays_small": _mutant(
        "graph/stamp.cc",
        "2 * Stamp::Any(operand).high + 1",
        "Stamp::Any(operand).high",
    ),
    "refined_below_negative_bound": _mutant(
        "graph/stamp.cc",
        "!value_is_left || !outcome || other.low < 0",
        "!value_is_left || !outcome",
    ),
    "counter_never_wraps": _mutant(
        "graph/loops.cc",
        "step.low >= 0 && within.high <= any.high - step.high",
        "step.low >= 0",
    ),
    "inverse_of_power_of_two": _mutant(
        "phases/scalar/division.cc",
        "std::countl_zero((magnitude - 1) | 1)",
        "std::countl_zero(magnitude | 1)",
    ),
    "hoisted_check_skips_last_trip": _mutant(
        "phases/loops/hoist_from_loops.cc",
        "b_.Integer(b_.type(first), -1)",
        "b_.Integer(b_.type(first), -2)",
    ),
    "short_store_keeps_all_bits": _mutant(
        "phases/scalar/eliminate_loads.cc",
        "SizeOf(kind) < 4 ? kNoNode",
        "SizeOf(kind) < 2 ? kNoNode",
    ),
    "unwritten_array_never_aliases": _mutant(
        "phases/launch/separate_arrays.cc",
        "!arrays[i].is_written && !arrays[j].is_written",
        "!arrays[i].is_written || !arrays[j].is_written",
    ),
    "proof_forgets_last_item": _mutant(
        "abi/prologue.cc",
        "launch.extent[bound.in[0]] - 1",
        "launch.extent[bound.in[0]] - 2",
    ),
    "virtual_byte_is_unsigned": _mutant(
        "phases/objects/delay_allocations.cc",
        "if (Stamp::Of(kind).low == 0)",
        "if (Stamp::Of(kind).low == 0 || bits == 8)",
    ),
    "select_keeps_one_stride": _mutant(
        "phases/vector/divergence.cc",
        "y == z ? y : kVarying",
        "y != 0 ? y : kVarying",
    ),
    "speculated_lanes_never_wrap": _mutant(
        "phases/vector/widener.cc",
        "if (!rule_out(b_.Compare(less, last, first))) return;",
        "if (less == Op::kBelow && !rule_out(b_.Compare(less, last, first))) return;",
    ),
    "spill_slot_freed_at_first_hole": _mutant(
        "lir/allocate/linear_scan.cc",
        "of_bank.emplace(end(reg), offset);",
        "of_bank.emplace(liveness_.ranges(reg).front().to, offset);",
    ),
    "swapped_float_compare_is_strict": _mutant(
        "backends/amd64/select/masks.cc",
        "opcode == Opcode::kLt ? kIsGreater : kIsGreaterOrEqual",
        "kIsGreater",
    ),
    "nan_converts_to_long_as_to_int": _mutant(
        "backends/ptx/ptx.cc",
        "if (from == Type::kF32 && to == Type::kI32)",
        "if (from == Type::kF32)",
        device = "cuda-sim",
    ),
    "below_is_signed": _mutant(
        "backends/hsail/hsail.cc",
        "cmp_lt_b1_u#v",
        "cmp_lt_b1_s#v",
        device = "hsa-sim",
    ),
    "span_crosses_a_row": _mutant(
        "runtime/cpu/cpu_kernel.cc",
        "row_length - (x == 0 ? 0 : x % row_length)",
        "row_length",
    ),
    "saved_lane_has_four_bytes": _mutant(
        "runtime/launch/exit_log.cc",
        "lane * SizeOf(kind)",
        "lane * 4",
    ),
}
