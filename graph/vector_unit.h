// What the vectorizer needs to know about a CPU. A back end gives one of these for each target.

#ifndef SUNDA_GRAPH_VECTOR_UNIT_H_
#define SUNDA_GRAPH_VECTOR_UNIT_H_

namespace sunda {

// Rough throughputs, in cycles.
struct Costs {
  // Of one instruction, scalar or vector.
  double simple = 0.5;
  double high_product = 2;
  double division = 5;  // Or a square root.
  double atomic = 16;
  double misprediction = 4;  // On average, of a branch that depends on the item's data.
  double mask_test = 2;      // With its branch.

  // Of an op on one register of i64s, or of i32s where it says so.
  double long_product;
  double long_high_product;
  double long_pop_count;
  double int_pop_count;
  double rank;  // With the indices that it gives to refilled lanes.

  // Of an access, for each lane.
  double consecutive;
  double channel;      // A byte or a short within four bytes of the next lane's.
  double row_element;  // Four bytes of a piece that the lane loads or stores whole.
  double strided_load;
  double strided_store;
  double gather;
  double narrow_gather;
  double scatter;
  double masked_scatter;
  double own_array;      // Each lane has its own base.
  double one_at_a_time;  // Likewise, in a loop over the lanes of a mask.
  double lane_transfer;  // Of an op that is made one lane at a time, besides the op.
};

struct VectorUnit {
  int bits;
  int registers;
  int fewest_lanes;  // That a vector of any element may have.
  bool masks_narrow_accesses;
  bool converts_longs;
  // Whole registers, so that elements a few apart are almost as good as consecutive.
  bool permutes;
  Costs costs;

  // Of i32s. Plans count in vectors of this many.
  constexpr int lanes() const { return bits / 32; }
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_VECTOR_UNIT_H_
