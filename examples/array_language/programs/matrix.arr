# Arrays of arrays, and a rare print, which only its own item leaves the device for.
let n = 24;
let a = new int[][n];
let square = new int[][n];
parallel for row in 0..n {
  a[row] = new int[n];
  square[row] = new int[n];
  for column in 0..n { a[row][column] = row + column; }
}

parallel for i in 0..n * n {
  let sum = 0;
  for k in 0..n { sum = sum + a[i / n][k] * a[k][i % n]; }
  square[i / n][i % n] = sum;
  if i == 0 { print(sum); }  #> 4324
}
print(square[n - 1][n - 1]);  #> 29716
