// The kernels of EverydayKernels.java, in the manner of kernels.inc.

typedef unsigned char Byte;

DEVICE int least(int a, int b) { return a < b ? a : b; }
DEVICE int magnitude(int a) { return a < 0 ? -a : a; }

KERNEL(grayscale, const Byte* __restrict rgb, Byte* __restrict gray) {
  gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
} END

KERNEL(sobel, const Byte* __restrict image, Byte* __restrict edges, int width, int height) {
  int x = i % width, y = i / width;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
    edges[i] = 0;
  } else {
    int nw = image[i - width - 1], n = image[i - width], ne = image[i - width + 1];
    int w = image[i - 1], e = image[i + 1];
    int sw = image[i + width - 1], s = image[i + width], se = image[i + width + 1];
    int gx = ne + 2 * e + se - nw - 2 * w - sw, gy = sw + 2 * s + se - nw - 2 * n - ne;
    edges[i] = least(255, magnitude(gx) + magnitude(gy));
  }
} END

KERNEL(recolour, const int* __restrict pixels, const int* __restrict table, int* __restrict out) {
  int p = pixels[i];
  out[i] = table[p >> 16 & 0xFF] << 16 | table[p >> 8 & 0xFF] << 8 | table[p & 0xFF];
} END

KERNEL(life, const Byte* __restrict cells, Byte* __restrict next, int size) {
  int x = i % size, y = i / size, neighbours = -cells[i];
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      neighbours += cells[(y + dy + size) % size * size + (x + dx + size) % size];
    }
  }
  next[i] = neighbours == 3 || (neighbours == 2 && cells[i] == 1);
} END

KERNEL(heat, const double* const* now, double* const* next, int n) {
  const double *__restrict above = now[i], *__restrict row = now[i + 1];
  const double* __restrict below = now[i + 2];
  double* __restrict out = next[i];
  for (int j = 0; j < n; j++) out[j] = 0.25 * (above[j + 1] + below[j + 1] + row[j] + row[j + 2]);
} END

KERNEL(matvec, const double* const* matrix, const double* __restrict x, double* __restrict y, int n) {
  double sum = 0;
  for (int j = 0; j < n; j++) sum += matrix[i][j] * x[j];
  y[i] = sum;
} END

KERNEL(standardize, const float* __restrict in, float* __restrict out, int columns) {
  float sum = 0, squares = 0;
  for (int j = 0; j < columns; j++) {
    float v = in[i * columns + j];
    sum += v;
    squares += v * v;
  }
  float mean = sum / columns, deviation = sqrtf(squares / columns - mean * mean);
  for (int j = 0; j < columns; j++) out[i * columns + j] = (in[i * columns + j] - mean) / deviation;
} END

KERNEL(fir, const short* __restrict samples, const int* __restrict taps, short* __restrict out,
       int count) {
  long long sum = 0;
  for (int k = 0; k < count; k++) sum += (long long)samples[i + k] * taps[k];
  sum >>= 15;
  out[i] = sum < -32768 ? -32768 : sum > 32767 ? 32767 : sum;
} END

DEVICE int binarySearch(const long long* sorted, int n, long long key) {
  int low = 0, high = n - 1;
  while (low <= high) {
    int middle = (unsigned)(low + high) >> 1;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else if (sorted[middle] > key) {
      high = middle - 1;
    } else {
      return middle;
    }
  }
  return -(low + 1);
}

KERNEL(search, const long long* __restrict sorted, const long long* __restrict keys,
       int* __restrict found, int n) {
  found[i] = binarySearch(sorted, n, keys[i]);
} END

KERNEL(hash, const Byte* __restrict records, unsigned long long* __restrict hashes, int length) {
  unsigned long long h = 0xCBF29CE484222325;
  for (int k = 0; k < length; k++) h = (h ^ records[i * length + k]) * 0x100000001B3;
  h = (h ^ h >> 30) * 0xBF58476D1CE4E5B9;
  h = (h ^ h >> 27) * 0x94D049BB133111EB;
  hashes[i] = h ^ h >> 31;
} END

KERNEL(collatz, int* __restrict steps) {
  int count = 0;
  for (long long n = i + 1; n != 1; count++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  steps[i] = count;
} END

KERNEL(primes, bool* __restrict isPrime, int first) {
  int n = first + 2 * i;
  bool prime = true;
  for (int d = 3; prime && d * d <= n; d += 2) prime = n % d != 0;
  isPrime[i] = prime;
} END

KERNEL(histogram, const Byte* __restrict image, int* __restrict counts, int tile) {
  for (int bin = 0; bin < 256; bin++) counts[256 * i + bin] = 0;
  for (int k = 0; k < tile; k++) counts[256 * i + image[i * tile + k]]++;
} END

KERNEL(editDistance, const unsigned short* __restrict words,
       const unsigned short* __restrict query, int* __restrict distance, int length) {
  int row[32];
  for (int k = 0; k <= length; k++) row[k] = k;
  for (int j = 1; j <= length; j++) {
    int diagonal = row[0];
    row[0] = j;
    for (int k = 1; k <= length; k++) {
      int replace = diagonal + (words[i * length + j - 1] != query[k - 1]);
      diagonal = row[k];
      row[k] = least(replace, least(row[k], row[k - 1]) + 1);
    }
  }
  distance[i] = row[length];
} END

KERNEL(haversine, const double* __restrict latitude, const double* __restrict longitude,
       double* __restrict km) {
  const double radians = 0.017453292519943295;
  double from = -6.12 * radians, to = latitude[i] * radians;
  double north = sin((to - from) / 2), east = sin((longitude[i] - 106.81) * radians / 2);
  km[i] = 2 * 6371.0 * asin(sqrt(north * north + cos(from) * cos(to) * east * east));
} END

struct Complex {
  double re, im;
};

DEVICE double normOf(Complex z) { return z.re * z.re + z.im * z.im; }
DEVICE Complex minus(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
DEVICE Complex times(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
DEVICE Complex over(Complex a, Complex b) {
  Complex product = times(a, {b.re, -b.im});
  return {product.re / normOf(b), product.im / normOf(b)};
}

KERNEL(newton, int* __restrict steps, int size) {
  Complex z = {(i % size + 0.5) * 4 / size - 2, (i / size + 0.5) * 4 / size - 2};
  int count = 0;
  for (; count < 50; count++) {
    Complex square = times(z, z), error = minus(times(square, z), {1, 0});
    if (normOf(error) < 1e-12) break;
    z = minus(z, over(error, times(square, {3, 0})));
  }
  steps[i] = count;
} END
