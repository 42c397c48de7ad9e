"""Faults in what `sunda java` promises, which the whole programs of tests/programs must catch.

Each is planted as in mutants.bzl, and names the kind of job whose output it must change.
"""

def _mutant(file, old, new, job, in_ci = True):
    return struct(file = file, old = old, new = new, job = job, in_ci = in_ci)

PROGRAM_MUTANTS = {
    "announcement_precedes_result": _mutant(
        "runtime/heap/write_back.cc",
        "Apply(plain_);\n    if (status.ok()) status = ApplyUpdates();",
        "ApplyUpdates();\n    if (status.ok()) status = Apply(plain_);",
        job = "publish",
    ),
    "addition_is_written_as_a_store": _mutant(
        "runtime/heap/change_finder.cc",
        "AddField(field, mode_, id, operand, old)",
        "AddField(field, WriteMode::kStore, id, mode_ == WriteMode::kAdd ? old + operand : operand, old)",
        job = "count",
    ),
    "own_math_replaces_hotspots": _mutant(
        "phases/inline/math.cc",
        "if (function != nullptr) return MatchFunction",
        "if (function != nullptr && function->routine == nullptr) return MatchFunction",
        job = "math",
        in_ci = False,
    ),
    "midpoints_are_not_checked": _mutant(
        "snippets/predictions.cc",
        "Equal(outer, inner), outer * estimate.scale",
        "Equal(inner, inner) & Equal(outer, outer), (high + low) * estimate.scale",
        job = "math",
    ),
    "sum_of_doubles_is_regrouped": _mutant(
        "java/offload/src/sunda/engine/Sum.java",
        "target.isRelaxed ? Delivery.REGROUPED : Delivery.BUFFERED",
        "Delivery.REGROUPED",
        job = "reduce",
    ),
    "identity_is_taken_for_neutral": _mutant(
        "java/offload/src/sunda/engine/Reduce.java",
        "apply(identity, identity).equals(identity)",
        "true",
        job = "reduce",
        in_ci = False,
    ),
}
