# Functions, loops and recursion in a parallel for.
fn is_prime(n: int) -> bool {
  let divisor = 2;
  while divisor * divisor <= n && n % divisor != 0 { divisor = divisor + 1; }
  return n > 1 && divisor * divisor > n;
}

fn gcd(a: int, b: int) -> int {
  if b == 0 { return a; }
  return gcd(b, a % b);
}

let n = 1000;
let prime = new bool[n];
let coprime = new bool[n];
parallel for i in 1..n {
  prime[i] = is_prime(i);
  coprime[i] = gcd(i, n) == 1;
}

fn count(flags: bool[]) -> int {
  let total = 0;
  for i in 0..len(flags) { total = total + int(flags[i]); }
  return total;
}

print(count(prime));    #> 168
print(count(coprime));  #> 400
