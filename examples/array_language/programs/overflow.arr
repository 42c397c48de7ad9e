# The language's own rules hold on the device, and the lowest item that breaks one is reported.
let cubes = new int[2000];
parallel for i in 0..len(cubes) {
  assert(i != 1500);
  cubes[i] = i * i * i;
}
#> overflow.arr:5: integer overflow
#>   at parallel for (overflow.arr:5)
#>   at main (overflow.arr:3)
