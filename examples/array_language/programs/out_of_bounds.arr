# The last item reads past the end. The language has no code for this: Sunda reports it.
fn slope(heights: float[], i: int) -> float {
  return heights[i + 1] - heights[i];
}

let heights = new float[1000];
let slopes = new float[1000];
parallel for i in 0..len(heights) {
  slopes[i] = slope(heights, i);
}
#> out_of_bounds.arr:3: index 1000 is out of bounds for length 1000
#>   at slope (out_of_bounds.arr:3)
#>   at parallel for (out_of_bounds.arr:9)
#>   at main (out_of_bounds.arr:8)
