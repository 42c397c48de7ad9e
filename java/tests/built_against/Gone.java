/** Missing when the tests run. */
final class Gone {}
