# Records. The vectors that a step makes along the way are never allocated.
record Vector { x: float, y: float }
record Particle { position: Vector, velocity: Vector }

fn plus(a: Vector, b: Vector) -> Vector { return Vector(a.x + b.x, a.y + b.y); }
fn times(a: Vector, s: float) -> Vector { return Vector(a.x * s, a.y * s); }
fn norm(a: Vector) -> float { return sqrt(a.x * a.x + a.y * a.y); }

let particles = new Particle[100];
parallel for i in 0..len(particles) {
  particles[i] = Particle(Vector(0.0, 0.0), Vector(float(i), 30.0));
}

let gravity = Vector(0.0, -8.0);
for step in 0..8 {
  parallel for i in 0..len(particles) {
    let p = particles[i];
    p.position = plus(p.position, times(p.velocity, 0.25));
    p.velocity = plus(p.velocity, times(gravity, 0.25));
  }
}

print(particles[99].position.x);      #> 198
print(particles[99].position.y);      #> 46
print(norm(particles[48].velocity));  #> 50
