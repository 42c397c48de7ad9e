/** What a program may have. Each program has some of them, and more of some than of others. */
enum Feature {
  ARITHMETIC(100),
  DIVISION(50),
  INTRINSICS(50),
  LIBRARY(30),
  NARROW_TYPES(50),
  LONGS(50),
  FLOATS(40),
  DOUBLES(40),
  CASTS(70),
  CONDITIONALS(70),
  SIDE_EFFECTS(40),
  BRANCHES(80),
  LOOPS(70),
  SWITCHES(40),
  JUMPS(60),
  STORES(75),
  ARRAYS(55),
  OBJECTS(60),
  INTERFACES(35),
  LAMBDAS(50),
  BOXES(20),
  ENUMS(15),
  LISTS(15),
  VOLATILES(30),
  NULLS(55),
  CALLS(50),
  RECURSION(30),
  STATICS(40),
  PRESSURE(20),
  HANDLERS(50),
  THROWS(35),
  /** Indices, divisors, casts and references that may be bad. */
  RISKS(50),
  FORCED_EXITS(45);

  /** How many programs in a hundred have it. */
  final int percent;

  Feature(int percent) {
    this.percent = percent;
  }
}
