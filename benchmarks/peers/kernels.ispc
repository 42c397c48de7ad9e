// The kernels of kernels.inc and everyday_kernels.inc in ISPC, with the same parameters. They share
// no text with the C, because ISPC is fast only where it is told what is uniform, and where a loop
// over rows takes the place of `i / width`. A plain literal is a float here, so doubles end in `d`.

#define KERNEL(name, ...) export void name(uniform int begin, uniform int end, __VA_ARGS__)

// The items from `begin` to `end`, as the columns from `left` to `right` of each row `y`.
#define FOR_ROWS(width)                                            \
  for (uniform int y = begin / width, left = begin % width, right; \
       right = min(width, end - y * width), right > 0; y++, left = 0)

typedef const uniform float Floats[];
typedef const uniform double Doubles[];
typedef const uniform int Ints[];
typedef const uniform uint8 Bytes[];
typedef uniform double* uniform Row;

// ISPC's own functions of doubles take one lane at a time, so these call glibc's libmvec.
#if defined(ISPC_TARGET_AVX512SKX) && TARGET_WIDTH >= 16
#define CALL_WIDTH 8
#define SYMBOL(name) _ZGVeN8v_##name
#define PIECE(x, k) {FOUR(x, k), FOUR(x, k + 4)}
#else
#define CALL_WIDTH 4
#define SYMBOL(name) _ZGVdN4v_##name
#define PIECE(x, k) {FOUR(x, k)}
#endif
#define FOUR(x, k) extract(x, k), extract(x, k + 1), extract(x, k + 2), extract(x, k + 3)
#define VECTOR_FUNCTION(name, symbol)                                                \
  extern "C" uniform double<CALL_WIDTH> symbol(uniform double<CALL_WIDTH> x);        \
  static inline double name(double x) {                                              \
    for (uniform int first = 0; first < programCount; first += CALL_WIDTH) {         \
      uniform double<CALL_WIDTH> piece = PIECE(x, first);                            \
      piece = symbol(piece);                                                         \
      for (uniform int k = 0; k < CALL_WIDTH; k++) x = insert(x, first + k, piece[k]); \
    }                                                                                \
    return x;                                                                        \
  }
VECTOR_FUNCTION(Asin, SYMBOL(asin))
VECTOR_FUNCTION(Cos, SYMBOL(cos))
VECTOR_FUNCTION(Exp, SYMBOL(exp))
VECTOR_FUNCTION(Log, SYMBOL(log))
VECTOR_FUNCTION(Sin, SYMBOL(sin))

KERNEL(saxpy, uniform float a, Floats x, Floats y, uniform float out[]) {
  foreach (i = begin ... end) out[i] = a * x[i] + y[i];
}

KERNEL(mandelbrot, uniform int out[], uniform int width, uniform int height, uniform int limit) {
  FOR_ROWS(width) foreach (x = left ... right) {
    float cx = x * 3.0f / width - 2.0f, cy = y * 2.4f / height - 1.2f;
    float re = 0, im = 0;
    int n = 0;
    for (; n < limit; n++) {
      if (re * re + im * im > 4.0f) break;
      // A lane that has left needs only its count.
      unmasked {
        float t = re * re - im * im + cx;
        im = 2.0f * re * im + cy;
        re = t;
      }
    }
    out[y * width + x] = n;
  }
}

KERNEL(nbody, Floats pos, uniform float acc[], uniform int n) {
  foreach (i = begin ... end) {
    float px = pos[4 * i], py = pos[4 * i + 1], pz = pos[4 * i + 2];
    float ax = 0, ay = 0, az = 0;
    for (uniform int j = 0; j < n; j++) {
      float dx = pos[4 * j] - px, dy = pos[4 * j + 1] - py, dz = pos[4 * j + 2] - pz;
      float inv = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      float s = pos[4 * j + 3] * inv * inv * inv;
      ax += dx * s;
      ay += dy * s;
      az += dz * s;
    }
    acc[3 * i] = ax;
    acc[3 * i + 1] = ay;
    acc[3 * i + 2] = az;
  }
}

static inline double normalCdf(double d) {
  double k = 1 / (1 + 0.2316419d * abs(d));
  double high = 1.781477937d + k * (-1.821255978d + k * 1.330274429d);
  double poly = k * (0.31938153d + k * (-0.356563782d + k * high));
  double tail = 0.3989422804014327d * Exp(-0.5d * d * d) * poly;
  return d > 0 ? 1 - tail : tail;
}

KERNEL(blackScholes, Doubles spot, Doubles strike, Doubles years, uniform double call[]) {
  const uniform double rate = 0.02d, vol = 0.3d;
  foreach (i = begin ... end) {
    double t = years[i];
    double spread = vol * sqrt(t);
    double d1 = (Log(spot[i] / strike[i]) + (rate + 0.5d * vol * vol) * t) / spread;
    call[i] = spot[i] * normalCdf(d1) - strike[i] * Exp(-rate * t) * normalCdf(d1 - spread);
  }
}

KERNEL(matmul, Floats a, Floats b, uniform float c[], uniform int n) {
  FOR_ROWS(n) foreach (x = left ... right) {
    float sum = 0;
    for (uniform int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
  }
}

KERNEL(convolve, Floats pixels, Floats weights, uniform float out[], uniform int width,
       uniform int height, uniform int radius) {
  FOR_ROWS(width) foreach (x = left ... right) {
    const uniform float* uniform weight = weights;
    // Only the edges need a gather.
    const uniform bool is_inside = all(x >= radius && x < width - radius);
    float sum = 0;
    for (uniform int dy = -radius; dy <= radius; dy++) {
      const uniform float* uniform row = pixels + clamp(y + dy, 0, height - 1) * width;
      if (is_inside) {
        for (uniform int dx = -radius; dx <= radius; dx++) sum += row[x + dx] * *weight++;
      } else {
        for (uniform int dx = -radius; dx <= radius; dx++) {
          sum += row[clamp(x + dx, 0, width - 1)] * *weight++;
        }
      }
    }
    out[y * width + x] = sum;
  }
}

KERNEL(spmv, Ints rowStart, Ints cols, Floats values, Floats x, uniform float y[]) {
  foreach (i = begin ... end) {
    float sum = 0;
    for (int k = rowStart[i], last = rowStart[i + 1]; k < last; k++) sum += values[k] * x[cols[k]];
    y[i] = sum;
  }
}

KERNEL(monteCarlo, uniform int hits[], uniform int samples) {
  foreach (i = begin ... end) {
    uint32 state = (uint32)i * 0x9E3779B9u + 1;
    int inside = 0;
    for (uniform int s = 0; s < samples; s++) {
      state ^= state << 13;
      state ^= state >> 17;
      state ^= state << 5;
      float x = (int)(state & 0xFFFF) / 65536.0f, y = (int)(state >> 16) / 65536.0f;
      inside += x * x + y * y <= 1.0f ? 1 : 0;
    }
    hits[i] = inside;
  }
}

KERNEL(dft, Doubles signal, uniform double re[], uniform double im[], uniform int n) {
  foreach (i = begin ... end) {
    double sumRe = 0, sumIm = 0;
    for (uniform int t = 0; t < n; t++) {
      double angle = 2 * 3.141592653589793d * t * i / n;
      sumRe += signal[t] * Cos(angle);
      sumIm -= signal[t] * Sin(angle);
    }
    re[i] = sumRe;
    im[i] = sumIm;
  }
}

// For up to 32 dimensions.
KERNEL(nearest, Floats points, Floats centres, uniform int label[], uniform int k,
       uniform int dims) {
  foreach (i = begin ... end) {
    float point[32];
    for (uniform int d = 0; d < dims; d++) point[d] = points[i * dims + d];
    int best = 0;
    float bestDistance = 3.4028235e38f;
    for (uniform int c = 0; c < k; c++) {
      float distance = 0;
      for (uniform int d = 0; d < dims; d++) {
        float diff = point[d] - centres[c * dims + d];
        distance += diff * diff;
      }
      if (distance < bestDistance) {
        bestDistance = distance;
        best = c;
      }
    }
    label[i] = best;
  }
}

static inline int grayOf(int r, int g, int b) {
  return (77 * (r & 0xFF) + 150 * (g & 0xFF) + 29 * (b & 0xFF)) >> 8;
}

// AVX2 cannot gather bytes, so a lane takes four pixels as three words.
KERNEL(grayscale, uniform uint8 rgb[], uniform uint8 gray[]) {
  uniform int first = begin;
  for (; first + 4 * programCount <= end; first += 4 * programCount) {
    int a, b, c;
    aos_to_soa3((uniform int* uniform)(rgb + 3 * first), &a, &b, &c);
    ((uniform int* uniform)(gray + first))[programIndex] =
        grayOf(a, a >> 8, a >> 16) | grayOf(a >> 24, b, b >> 8) << 8 |
        grayOf(b >> 16, b >> 24, c) << 16 | grayOf(c >> 8, c >> 16, c >> 24) << 24;
  }
  foreach (i = first ... end) gray[i] = grayOf(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);
}

KERNEL(sobel, Bytes image, uniform uint8 edges[], uniform int width, uniform int height) {
  FOR_ROWS(width) {
    const uniform int row = y * width;
    if (y == 0 || y == height - 1) {
      foreach (i = row + left ... row + right) edges[i] = 0;
      continue;
    }
    if (left == 0) edges[row] = 0;
    if (right == width) edges[row + width - 1] = 0;
    foreach (i = row + max(left, 1) ... row + min(right, width - 1)) {
      int16 nw = image[i - width - 1], n = image[i - width], ne = image[i - width + 1];
      int16 w = image[i - 1], e = image[i + 1];
      int16 sw = image[i + width - 1], s = image[i + width], se = image[i + width + 1];
      int16 gx = ne + e + e + se - nw - w - w - sw, gy = sw + s + s + se - nw - n - n - ne;
      edges[i] = min((uniform int16)255, (int16)(abs(gx) + abs(gy)));
    }
  }
}

KERNEL(recolour, Ints pixels, Ints table, uniform int out[]) {
  foreach (i = begin ... end) {
    int p = pixels[i];
    out[i] = table[p >> 16 & 0xFF] << 16 | table[p >> 8 & 0xFF] << 8 | table[p & 0xFF];
  }
}

static inline uint8 fateOf(Bytes above, Bytes row, Bytes below, int west, int x, int east) {
  uint8 neighbours = above[west] + above[x] + above[east] + row[west] + row[east] + below[west] +
                     below[x] + below[east];
  return (neighbours == (uint8)3) | ((neighbours == (uint8)2) & (row[x] == (uint8)1)) ? 1 : 0;
}

// Only the first and the last column wrap around.
KERNEL(life, Bytes cells, uniform uint8 next[], uniform int size) {
  FOR_ROWS(size) {
    const uniform uint8* uniform above = cells + (y + size - 1) % size * size;
    const uniform uint8* uniform row = cells + y * size;
    const uniform uint8* uniform below = cells + (y + 1) % size * size;
    uniform uint8* uniform out = next + y * size;
    if (left == 0) out[0] = extract(fateOf(above, row, below, size - 1, 0, 1), 0);
    if (right == size) out[size - 1] = extract(fateOf(above, row, below, size - 2, size - 1, 0), 0);
    foreach (x = max(left, 1) ... min(right, size - 1)) {
      out[x] = fateOf(above, row, below, x - 1, x, x + 1);
    }
  }
}

KERNEL(heat, Row now[], Row next[], uniform int n) {
  for (uniform int i = begin; i < end; i++) {
    Row above = now[i];
    Row row = now[i + 1];
    Row below = now[i + 2];
    Row out = next[i];
    foreach (j = 0 ... n) out[j] = 0.25d * (above[j + 1] + below[j + 1] + row[j] + row[j + 2]);
  }
}

// A sum must keep its order, so the lanes lie across rows here and in `standardize`.
KERNEL(matvec, Row matrix[], Doubles x, uniform double y[], uniform int n) {
  foreach (i = begin ... end) {
    const uniform double* row = matrix[i];
    double sum = 0;
    for (uniform int j = 0; j < n; j++) sum += row[j] * x[j];
    y[i] = sum;
  }
}

KERNEL(standardize, Floats table, uniform float out[], uniform int columns) {
  for (uniform int first = begin; first < end; first += programCount) {
    const int start = min(first + programIndex, end - 1) * columns;
    float sum = 0, squares = 0;
    for (uniform int j = 0; j < columns; j++) {
      float v = table[start + j];
      sum += v;
      squares += v * v;
    }
    const float means = sum / columns;
    const float deviations = sqrt(squares / columns - means * means);
    for (uniform int lane = 0; lane < min(programCount, end - first); lane++) {
      const uniform float mean = extract(means, lane), deviation = extract(deviations, lane);
      const uniform int row = (first + lane) * columns;
      foreach (j = row ... row + columns) out[j] = (table[j] - mean) / deviation;
    }
  }
}

KERNEL(fir, const uniform int16 samples[], Ints taps, uniform int16 out[], uniform int count) {
  foreach (i = begin ... end) {
    int64 sum = 0;
    for (uniform int k = 0; k < count; k++) sum += (int64)samples[i + k] * taps[k];
    out[i] = clamp(sum >> 15, -32768ll, 32767ll);
  }
}

KERNEL(search, const uniform int64 sorted[], const uniform int64 keys[], uniform int found[],
       uniform int n) {
  foreach (i = begin ... end) {
    const int64 key = keys[i];
    int low = 0, high = n - 1, match = -1;
    while (low <= high) {
      const int middle = (uint32)(low + high) >> 1;
      const int64 value = sorted[middle];
      if (value == key) {
        match = middle;
        break;
      }
      low = select(value < key, middle + 1, low);
      high = select(value < key, high, middle - 1);
    }
    found[i] = match >= 0 ? match : -(low + 1);
  }
}

KERNEL(hash, Bytes records, uniform uint64 hashes[], uniform int length) {
  foreach (i = begin ... end) {
    uint64 h = 0xCBF29CE484222325ull;
    for (uniform int k = 0; k < length; k++) h = (h ^ records[i * length + k]) * 0x100000001B3ull;
    h = (h ^ h >> 30) * 0xBF58476D1CE4E5B9ull;
    h = (h ^ h >> 27) * 0x94D049BB133111EBull;
    hashes[i] = h ^ h >> 31;
  }
}

KERNEL(collatz, uniform int steps[]) {
  foreach (i = begin ... end) {
    int count = 0;
    for (uint64 n = i + 1; n != 1; count++) n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
    steps[i] = count;
  }
}

// ISPC takes a varying `%` one lane at a time. A quotient of doubles is exact enough.
KERNEL(primes, uniform int8 isPrime[], uniform int first) {
  foreach (i = begin ... end) {
    const int n = first + 2 * i;
    bool prime = true;
    for (uniform int d = 3; any(prime & (d * d <= n)); d += 2) {
      prime = prime & ((d * d > n) | ((int)((double)n / d) * d != n));
    }
    isPrime[i] = prime ? 1 : 0;
  }
}

// AVX2 has no scatter, so the counting is scalar.
KERNEL(histogram, Bytes image, uniform int counts[], uniform int tile) {
  for (uniform int i = begin; i < end; i++) {
    uniform int* uniform bins = counts + 256 * i;
    const uniform uint8* uniform bytes = image + i * tile;
    foreach (bin = 0 ... 256) bins[bin] = 0;
    for (uniform int k = 0; k < tile; k++) bins[bytes[k]]++;
  }
}

KERNEL(editDistance, const uniform uint16 words[], const uniform uint16 query[],
       uniform int distance[], uniform int length) {
  foreach (i = begin ... end) {
    int row[32];
    for (uniform int k = 0; k <= length; k++) row[k] = k;
    for (uniform int j = 1; j <= length; j++) {
      const int letter = words[i * length + j - 1];
      int diagonal = row[0];
      row[0] = j;
      for (uniform int k = 1; k <= length; k++) {
        int replace = diagonal + (letter == query[k - 1] ? 0 : 1);
        diagonal = row[k];
        row[k] = min(replace, min(row[k], row[k - 1]) + 1);
      }
    }
    distance[i] = row[length];
  }
}

KERNEL(haversine, Doubles latitude, Doubles longitude, uniform double km[]) {
  const uniform double radians = 0.017453292519943295d;
  const uniform double from = -6.12d * radians;
  const uniform double cosFrom = cos(from);
  foreach (i = begin ... end) {
    double to = latitude[i] * radians;
    double north = Sin((to - from) / 2), east = Sin((longitude[i] - 106.81d) * radians / 2);
    km[i] = 2 * 6371.0d * Asin(sqrt(north * north + cosFrom * Cos(to) * east * east));
  }
}

struct Complex {
  double re, im;
};

static inline Complex complexOf(double re, double im) {
  Complex z = {re, im};
  return z;
}
static inline double normOf(Complex z) { return z.re * z.re + z.im * z.im; }
static inline Complex minus(Complex a, Complex b) { return complexOf(a.re - b.re, a.im - b.im); }
static inline Complex times(Complex a, Complex b) {
  return complexOf(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}
static inline Complex over(Complex a, Complex b) {
  Complex product = times(a, complexOf(b.re, -b.im));
  return complexOf(product.re / normOf(b), product.im / normOf(b));
}

KERNEL(newton, uniform int steps[], uniform int size) {
  FOR_ROWS(size) foreach (x = left ... right) {
    Complex z = complexOf((x + 0.5d) * 4 / size - 2, (y + 0.5d) * 4 / size - 2);
    int count = 0;
    for (; count < 50; count++) {
      Complex square = times(z, z);
      Complex error = minus(times(square, z), complexOf(1, 0));
      if (normOf(error) < 1.0d-12) break;
      z = minus(z, over(error, times(square, complexOf(3, 0))));
    }
    steps[y * size + x] = count;
  }
}
