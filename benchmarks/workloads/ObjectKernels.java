/** Kernels written with objects, and for the ray tracer the same arithmetic over a flat array. */
public final class ObjectKernels {
  private ObjectKernels() {}

  static final class Body {
    float x, y, z, mass;
    float ax, ay, az;
  }

  /** The twin of {@link Kernels#nbody}. */
  static void nbodyObjects(Body[] bodies, int i) {
    Body self = bodies[i];
    float ax = 0, ay = 0, az = 0;
    for (Body other : bodies) {
      float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      float inv = 1.0f / (float) Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      float s = other.mass * inv * inv * inv;
      ax += dx * s;
      ay += dy * s;
      az += dz * s;
    }
    self.ax = ax;
    self.ay = ay;
    self.az = az;
  }

  record Vec(float x, float y, float z) {
    static final Vec ZERO = new Vec(0, 0, 0);

    Vec plus(Vec o) {
      return new Vec(x + o.x, y + o.y, z + o.z);
    }

    Vec minus(Vec o) {
      return new Vec(x - o.x, y - o.y, z - o.z);
    }

    Vec times(float s) {
      return new Vec(x * s, y * s, z * s);
    }

    float dot(Vec o) {
      return x * o.x + y * o.y + z * o.z;
    }

    Vec unit() {
      return times(1 / (float) Math.sqrt(dot(this)));
    }
  }

  record Ray(Vec origin, Vec direction) {
    Vec at(float t) {
      return origin.plus(direction.times(t));
    }
  }

  record Sphere(Vec center, float radius, Vec color, float shine) {
    /** Negative if the ray misses. */
    float distanceAlong(Ray ray) {
      Vec to = center.minus(ray.origin());
      float along = to.dot(ray.direction());
      float inside = along * along - to.dot(to) + radius * radius;
      return inside < 0 ? -1 : along - (float) Math.sqrt(inside);
    }
  }

  record Hit(Sphere sphere, float distance) {}

  private static final int BOUNCES = 3;
  private static final float NEAR = 1e-3f;
  private static final Vec LIGHT = new Vec(0.48f, 0.8f, -0.36f);

  /** Null if the ray meets nothing. */
  private static Hit firstHit(Sphere[] scene, Ray ray) {
    Hit first = null;
    for (Sphere sphere : scene) {
      float t = sphere.distanceAlong(ray);
      if (t > NEAR && (first == null || t < first.distance())) first = new Hit(sphere, t);
    }
    return first;
  }

  static void raytraceObjects(Sphere[] scene, int[] image, int width, int height, int i) {
    Vec pixel = new Vec(i % width - width / 2f, height / 2f - i / width, height);
    Ray ray = new Ray(Vec.ZERO, pixel.unit());
    Vec color = Vec.ZERO;
    float weight = 1;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
      Hit hit = firstHit(scene, ray);
      if (hit == null) break;
      Sphere sphere = hit.sphere();
      Vec point = ray.at(hit.distance());
      Vec normal = point.minus(sphere.center()).unit();
      boolean isLit = firstHit(scene, new Ray(point, LIGHT)) == null;
      float light = 0.1f + (isLit ? Math.max(normal.dot(LIGHT), 0) : 0);
      color = color.plus(sphere.color().times(light * weight));
      weight *= sphere.shine();
      ray = new Ray(point, ray.direction().minus(normal.times(2 * ray.direction().dot(normal))));
    }
    image[i] = rgb(color.x(), color.y(), color.z());
  }

  private static float distanceFlat(
      float[] scene, int s, float ox, float oy, float oz, float dx, float dy, float dz) {
    float tx = scene[s] - ox, ty = scene[s + 1] - oy, tz = scene[s + 2] - oz;
    float along = tx * dx + ty * dy + tz * dz;
    float inside = along * along - (tx * tx + ty * ty + tz * tz) + scene[s + 3] * scene[s + 3];
    return inside < 0 ? -1 : along - (float) Math.sqrt(inside);
  }

  /** Each sphere is eight floats, in the order of {@link Sphere}'s components. */
  static void raytraceFlat(float[] scene, int[] image, int width, int height, int i) {
    float lx = 0.48f, ly = 0.8f, lz = -0.36f;
    float ox = 0, oy = 0, oz = 0;
    float dx = i % width - width / 2f, dy = height / 2f - i / width, dz = height;
    float scale = 1 / (float) Math.sqrt(dx * dx + dy * dy + dz * dz);
    dx *= scale;
    dy *= scale;
    dz *= scale;
    float red = 0, green = 0, blue = 0, weight = 1;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
      int hit = -1;
      float distance = 0;
      for (int s = 0; s < scene.length; s += 8) {
        float t = distanceFlat(scene, s, ox, oy, oz, dx, dy, dz);
        if (t > NEAR && (hit < 0 || t < distance)) {
          hit = s;
          distance = t;
        }
      }
      if (hit < 0) break;
      ox += dx * distance;
      oy += dy * distance;
      oz += dz * distance;
      float nx = ox - scene[hit], ny = oy - scene[hit + 1], nz = oz - scene[hit + 2];
      scale = 1 / (float) Math.sqrt(nx * nx + ny * ny + nz * nz);
      nx *= scale;
      ny *= scale;
      nz *= scale;
      boolean isLit = true;
      for (int s = 0; s < scene.length; s += 8) {
        if (distanceFlat(scene, s, ox, oy, oz, lx, ly, lz) > NEAR) isLit = false;
      }
      float light = (0.1f + (isLit ? Math.max(nx * lx + ny * ly + nz * lz, 0) : 0)) * weight;
      red += scene[hit + 4] * light;
      green += scene[hit + 5] * light;
      blue += scene[hit + 6] * light;
      weight *= scene[hit + 7];
      float twice = 2 * (dx * nx + dy * ny + dz * nz);
      dx -= nx * twice;
      dy -= ny * twice;
      dz -= nz * twice;
    }
    image[i] = rgb(red, green, blue);
  }

  private static int rgb(float red, float green, float blue) {
    return channel(red) << 16 | channel(green) << 8 | channel(blue);
  }

  private static int channel(float value) {
    return Math.min((int) (value * 255), 255);
  }
}
