import scala.annotation.{switch, tailrec}

/** What scalac makes of Scala's idioms. Each method of an object gets a static forwarder. */
object Idioms {
  sealed trait Shape { def area: Double; def doubled: Double = 2 * area }
  final case class Circle(radius: Double) extends Shape { def area = math.Pi * radius * radius }
  final case class Box(width: Int, height: Long) extends Shape {
    def area = width * height.toDouble
  }
  case object Point extends Shape { def area = 0 }

  final class Metres(val value: Double) extends AnyVal {
    def +(other: Metres) = new Metres(value + other.value)
  }

  private val squares = Array.tabulate(16)(i => i * i)

  private def shapeOf(kind: Int, size: Double): Shape = (kind % 3: @switch) match {
    case 0 => Circle(size)
    case 1 => Box(kind, size.toLong)
    case _ => Point
  }

  def traitMethod(kind: Int, size: Double): Double = shapeOf(kind, size).doubled

  def patterns(kind: Int, size: Double): Long = shapeOf(kind, size) match {
    case Circle(radius) if radius > 1 => radius.round
    case Box(1 | 4 | 7, height) => -height
    case box @ Box(width, _) => box.copy(width = width + 1).hashCode
    case other => if (other == Point) 1 else 2
  }

  def caseObjects(kind: Int, size: Double): Shape = shapeOf(kind, size)

  def valueClass(a: Double, b: Double): Double = (new Metres(a) + new Metres(b)).value

  @tailrec def gcd(a: Long, b: Long): Long = if (b == 0) a else gcd(b, a % b)

  def fibonacci(n: Byte): Int =
    if (n < 2) n else fibonacci((n - 1).toByte) + fibonacci((n - 2).toByte)

  def table(i: Int): Int = squares(i)

  def capturedVariable(values: Array[Int]): Long = {
    var sum = 0L
    for (i <- 0 until values.length) sum += values(i) * i.toLong
    sum
  }

  def nestedRanges(matrix: Array[Array[Float]], scale: Float): Unit =
    for (row <- matrix.indices; column <- matrix(row).indices) matrix(row)(column) *= scale

  def folds(values: Array[Double]): Double = values.foldLeft(1.0)(_ * 0.5 + _)

  def options(a: Int, b: Short): Int = (if (b == 0) None else Some(a / b)).map(_ + 1).getOrElse(-1)

  def tuples(a: Int, b: Double): Double = {
    val (x, y) = (a, b).swap
    x - y
  }

  def lists(n: Int): Int = {
    @tailrec def sum(list: List[Int], total: Int): Int = list match {
      case head :: tail => sum(tail, total + head)
      case Nil => total
    }
    var list: List[Int] = Nil
    for (i <- 1 to n % 20) list ::= i * i
    sum(list, 0)
  }

  def byName(condition: Boolean, a: Int, b: Int): Int = {
    def unless(skip: Boolean)(body: => Int) = if (skip) 0 else body
    unless(condition)(a % b)
  }

  def composed(x: Long, shift: Int): Long = (((_: Long) << shift) andThen ((_: Long) ^ x))(x)

  def boxedEquality(a: Int, b: Double, c: Char): Boolean =
    (a: Any) == (b: Any) || (c: Any) == (a: Any)

  def tryExpression(a: Int, b: Int, log: Array[Int]): Int =
    1 + (try a / b catch { case _: ArithmeticException => a } finally log(0) += 1)

  def richNumbers(a: Int, x: Float): Float = (a max 3).abs + x.signum + (x min 2f)
}
