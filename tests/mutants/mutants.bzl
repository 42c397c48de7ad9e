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
    "overlap_test_skips_last_lane": _mutant(
        "phases/loops/dependences.cc",
        "b.I64(lanes - 1);",
        "b.I64(lanes / 2);",
    ),
    "constant_distance_allows_one_more_lane": _mutant(
        "phases/loops/dependences.cc",
        "max_lanes_, *distance / step)",
        "max_lanes_, 2 * *distance / step)",
    ),
    "promotion_ignores_overlap": _mutant(
        "phases/loops/promote_to_registers.cc",
        "overlaps = b_.Binary(Op::kOr, overlaps, meets);",
        "overlaps = b_.Binary(Op::kAnd, overlaps, meets);",
    ),
    "jammed_trips_share_any_load": _mutant(
        "phases/loops/unroll.cc",
        "earlier.in[0] == x && earlier.in[1] == y",
        "earlier.in[0] == x",
    ),
    "dry_run_is_skipped": _mutant(
        "phases/vector/inner_loops.cc",
        "if (loop_->has_dry_run()) write(loop_->dry_run());",
        "",
    ),
    "masked_remainder_ignores_overlap": _mutant(
        "phases/vector/inner_loops.cc",
        "b_.Binary(Op::kAnd, is_left, b_.Unary(Op::kNot, overlaps_))",
        "is_left",
    ),
    "refill_renames_parked_lanes": _mutant(
        "phases/vector/body.cc",
        "b_.Select(mask, fresh, variables_.Get(indices))",
        "fresh",
    ),
    "deoptimized_lanes_go_on": _mutant(
        "phases/vector/body.cc",
        "staying = LanesWhere(mask, condition, true);",
        "staying = mask;",
    ),
    "waiting_lanes_are_forgotten": _mutant(
        "phases/vector/body.cc",
        "b_.Binary(Op::kOr, variables_.Get(waiting), lanes)",
        "lanes",
    ),
    "lanes_that_left_are_overwritten": _mutant(
        "phases/vector/widener.cc",
        "b_.Select(mask, vector, variables_.Get(entry.captured))",
        "vector",
    ),
    "coalesced_lives_may_touch": _mutant(
        "lir/allocate/coalesce.cc",
        "if (a.front().to <= b.front().from) {",
        "if (a.front().to <= b.front().from + 2) {",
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
    "narrow_lanes_compare_signed": _mutant(
        "phases/vector/narrow_lanes.cc",
        "node.op == Op::kEq ? Op::kEq : Op::kBelow",
        "node.op",
    ),
    "narrow_lanes_hold_one_more_bit": _mutant(
        "phases/vector/narrow_lanes.cc",
        "int64_t{1} << (8 * width - 1)",
        "int64_t{1} << 8 * width",
    ),
    "mask_logic_keeps_the_other_lanes": _mutant(
        "backends/amd64/select/masks.cc",
        "a = instruction.in[1 - side];",
        "a = instruction.in[0];",
    ),
    "mask_widens_with_zeros": _mutant(
        "backends/amd64/select/masks.cc",
        "/*is_signed=*/true",
        "/*is_signed=*/false",
        device = "cpu-avx2",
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
